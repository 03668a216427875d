package infrastructure

import (
	"context"
	"slices"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// deletionWait is how long one attempt waits for objects to go, before it says which remain.
const deletionWait = time.Minute

type actuator struct {
	actuation.Access
}

func (a *actuator) Reconcile(
	ctx context.Context, _ logr.Logger, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster,
) error {
	return actuation.WithCodes(
		a.reconcile(providercluster.WithReason(ctx, "the Shoot's InfrastructureConfig asks for it"), infra, cluster))
}

func (a *actuator) reconcile(
	ctx context.Context, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster,
) error {
	shoot, scope, err := a.Resolve(ctx, infra.Spec.SecretRef, cluster, actuation.Statuses{})
	if err != nil {
		return err
	}
	profile := shoot.Profile
	config, errs := validation.Infrastructure(infra.Spec.ProviderConfig, cluster.Shoot, profile.Config, scope.Namespace())
	status := &v1alpha1.InfrastructureStatus{
		TypeMeta: v1alpha1.TypeMetaFor("InfrastructureStatus"),
		Networks: wantedNetworks(config, cluster.Shoot, profile.Config.Networks, scope),
	}

	// Credentials can change between admission and here. Once the shoot has a location, that decides.
	if wrong := validation.Server(cluster.Shoot, profile, scope.Credentials.Server); len(wrong) > 0 && infra.Status.State == nil {
		return errorclass.Invalid(wrong)
	}
	if len(errs) > 0 && (!shootpkg.HasComeUp(cluster.Shoot) || networksChange(infra, status.Networks)) {
		return errorclass.Invalid(errs)
	}
	if err := settleOfferedNetworks(ctx, scope, infra, status, len(errs) == 0); err != nil {
		return err
	}
	if err := inspectSharedNetworks(ctx, scope, status.Networks); err != nil {
		return err
	}
	if status.Location, err = scope.Location(ctx); err != nil {
		return err
	}
	if err := a.recordState(ctx, infra, status); err != nil {
		return err
	}
	if err := applyTenantNetworks(ctx, scope, config); err != nil {
		return err
	}
	if err := applyPolicies(ctx, scope, config, status.Networks, profile.PodNetworkFor(cluster.Shoot)); err != nil {
		return err
	}
	startImports(ctx, scope, cluster, profile)
	usage, err := a.Usage(ctx, scope, infra.Namespace)
	if err != nil {
		return err
	}
	if err := scope.PruneNetworks(ctx, usage); err != nil {
		return err
	}
	patch := client.MergeFrom(infra.DeepCopy())
	infra.Status.ProviderStatus, infra.Status.Networking = &runtime.RawExtension{Object: status}, networkingStatus(cluster.Shoot, config, status.Networks)
	infra.Status.EgressCIDRs = profile.Config.EgressCIDRs
	return a.SeedClient.Status().Patch(ctx, infra, patch)
}

// recordState records where the shoot lives. From then on, credentials that lead elsewhere are refused.
func (a *actuator) recordState(
	ctx context.Context, infra *extensionsv1alpha1.Infrastructure, status *v1alpha1.InfrastructureStatus,
) error {
	patch, state := client.MergeFrom(infra.DeepCopy()), status.DeepCopy()
	// The profile may drop these, and the provider status does not move to another seed.
	state.Networks = slices.DeleteFunc(state.Networks, func(network v1alpha1.NetworkStatus) bool {
		return network.ProfileNetwork == ""
	})
	infra.Status.State = &runtime.RawExtension{Object: state}
	return a.SeedClient.Status().Patch(ctx, infra, patch)
}

// Delete goes by labels alone, so it needs neither a valid config nor a status.
func (a *actuator) Delete(
	ctx context.Context, _ logr.Logger, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster,
) error {
	return actuation.WithDeletionCodes(a.removeAll(ctx, infra, cluster, deletionWait), infra)
}

// ForceDelete tries once, and then lets the shoot go whatever remains.
func (a *actuator) ForceDelete(
	ctx context.Context, log logr.Logger, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster,
) error {
	if err := a.removeAll(ctx, infra, cluster, actuation.ForcedDeletionWait); err != nil {
		log.Error(err, "Objects may remain in the provider cluster", "selector",
			labels.Set(naming.OwnerLabels(naming.OwnerOf(cluster.Shoot))).String())
	}
	return nil
}

func (a *actuator) removeAll(
	ctx context.Context, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster, timeout time.Duration,
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	scope, err := a.Scope(ctx, infra.Spec.SecretRef, cluster)
	if err != nil {
		return err
	}
	return scope.RemoveAll(providercluster.WithReason(ctx, "the shoot is deleted"))
}

// Migrate leaves the provider cluster alone: the next seed finds everything by its labels.
func (a *actuator) Migrate(
	context.Context, logr.Logger, *extensionsv1alpha1.Infrastructure, *extensionscontroller.Cluster,
) error {
	return nil
}

func (a *actuator) Restore(
	ctx context.Context, log logr.Logger, infra *extensionsv1alpha1.Infrastructure, cluster *extensionscontroller.Cluster,
) error {
	return a.Reconcile(ctx, log, infra, cluster)
}
