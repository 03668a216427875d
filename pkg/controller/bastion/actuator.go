package bastion

import (
	"context"
	"errors"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredbastion "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bastion"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// attemptTime is how long one attempt waits for a VM to start or stop. It is below the controller's own time-out.
const attemptTime = 2 * time.Minute

type actuator struct {
	actuation.Access
}

func (a *actuator) scope(
	ctx context.Context, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster,
) (*providercluster.Scope, error) {
	return a.Scope(ctx,
		corev1.SecretReference{Namespace: bastion.Namespace, Name: v1beta1constants.SecretNameCloudProvider}, cluster)
}

func (a *actuator) Reconcile(
	ctx context.Context, _ logr.Logger, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster,
) error {
	return actuation.WithCodes(a.reconcile(providercluster.WithReason(ctx, "Bastion "+bastion.Name+" asks for it"), bastion, cluster))
}

func (a *actuator) reconcile(
	ctx context.Context, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster,
) error {
	scope, err := a.scope(ctx, bastion, cluster)
	if err != nil {
		return err
	}
	shoot, pool, err := a.resolvePool(ctx, scope, cluster)
	if err != nil {
		return err
	}
	wanted, err := desiredbastion.New(shoot, pool, bastion)
	if err != nil {
		// If its ranges were narrowed to ones that cannot be enforced, it must not stay open.
		return errors.Join(err, scope.RemoveBastion(providercluster.WithReason(ctx, "the Bastion is refused"), wanted.Name))
	}

	if wanted.OnPodNetwork() {
		policy, service := wanted.Policy(), wanted.Service()
		if _, err := providercluster.Ensure(ctx, scope, policy, func(existing *networkingv1.NetworkPolicy) {
			existing.Spec = policy.Spec
		}); err != nil {
			return err
		}
		if _, err := providercluster.Ensure(ctx, scope, service, func(existing *corev1.Service) {
			existing.Spec.LoadBalancerSourceRanges = service.Spec.LoadBalancerSourceRanges
		}); err != nil {
			return err
		}
	}
	found, err := scope.Get(ctx, wanted.Name, &kubevirtv1.VirtualMachine{})
	if err == nil && !found {
		err = scope.CreateMachine(ctx, wanted.Machine, wanted.Class.Networks, bastion.Spec.UserData)
	}
	if err != nil {
		return err
	}

	patch := client.MergeFrom(bastion.DeepCopy())
	if bastion.Status.Ingress, err = awaitAddress(ctx, scope, wanted); err != nil {
		return err
	}
	return a.SeedClient.Status().Patch(ctx, bastion, patch)
}

func awaitAddress(ctx context.Context, scope *providercluster.Scope, bastion desiredbastion.Bastion) (*corev1.LoadBalancerIngress, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	var ingress *corev1.LoadBalancerIngress
	var timer vmstatus.Timer
	missing := "its VM is not running yet"
	err := providercluster.Poll(ctx, func() (bool, error) {
		vm, instance, service := &kubevirtv1.VirtualMachine{}, &kubevirtv1.VirtualMachineInstance{}, &corev1.Service{}
		_, vmErr := scope.Get(ctx, bastion.Name, vm)
		_, instanceErr := scope.Get(ctx, bastion.Name, instance)
		if stall := timer.Observe(vmstatus.Stalls(vm, nil), time.Now()); stall != nil {
			return false, stall.Err
		}
		if err := errors.Join(vmErr, instanceErr); err != nil || !instance.IsRunning() {
			return false, err
		}
		if !bastion.OnPodNetwork() {
			missing = "its VM reports no address; the image must run the QEMU guest agent"
			static, err := scope.StaticAddresses(ctx)
			if addresses := static.OnNodeNetwork(instance); len(addresses) > 0 {
				ingress = &corev1.LoadBalancerIngress{IP: addresses[0].String()}
			}
			return ingress != nil, err
		}
		missing = "its Service has no address; the provider cluster needs a load balancer implementation"
		_, err := scope.Get(ctx, bastion.Name, service)
		if given := service.Status.LoadBalancer.Ingress; len(given) > 0 {
			ingress = &corev1.LoadBalancerIngress{IP: given[0].IP, Hostname: given[0].Hostname}
		}
		return ingress != nil, err
	})
	if err != nil && ctx.Err() != nil {
		err = errorclass.Errorf(errorclass.Transient, "bastion %s/%s is not reachable: %s",
			bastion.Namespace, bastion.Name, missing)
	}
	return ingress, err
}

func (a *actuator) Delete(
	ctx context.Context, _ logr.Logger, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster,
) error {
	return actuation.WithDeletionCodes(a.remove(ctx, bastion, cluster, attemptTime), bastion)
}

// ForceDelete tries once, as a Bastion can be forced while its shoot lives on. What remains goes with the Infrastructure.
func (a *actuator) ForceDelete(
	ctx context.Context, log logr.Logger, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster,
) error {
	if err := a.remove(ctx, bastion, cluster, actuation.ForcedDeletionWait); err != nil {
		log.Error(err, "The bastion may remain in the provider cluster until its shoot is deleted")
	}
	return nil
}

func (a *actuator) remove(
	ctx context.Context, bastion *extensionsv1alpha1.Bastion, cluster *extensionscontroller.Cluster, timeout time.Duration,
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	scope, err := a.scope(ctx, bastion, cluster)
	if err != nil {
		return err
	}
	return scope.RemoveBastion(providercluster.WithReason(ctx, "Bastion "+bastion.Name+" is deleted"),
		desiredbastion.Name(scope.Owner, bastion.Name))
}
