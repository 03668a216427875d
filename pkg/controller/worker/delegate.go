package worker

import (
	"context"
	"errors"
	"slices"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	"github.com/gardener/gardener/extensions/pkg/controller/worker/genericactuator"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

type delegateFactory struct {
	actuation.Access
}

// delegate does our part of one operation on one Worker.
type delegate struct {
	actuation.Access
	worker  *extensionsv1alpha1.Worker
	cluster *extensionscontroller.Cluster

	// These stay unset for a deletion, which must not depend on a valid config, a status or an image.
	scope *providercluster.Scope
	shoot *shootpkg.Shoot
	zones []desiredpool.Zone
	// images are those of all pools, also of the ones that keep their class and so are not among the shoot's.
	images []v1alpha1.MachineImage

	classesDeployed bool
}

func (f delegateFactory) WorkerDelegate(
	ctx context.Context, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) (genericactuator.WorkerDelegate, error) {
	d := &delegate{Access: f.Access, worker: worker, cluster: cluster}
	if worker.DeletionTimestamp != nil {
		return d, nil
	}
	return d, d.resolve(ctx)
}

func (d *delegate) resolve(ctx context.Context) error {
	if d.worker.Spec.InfrastructureProviderStatus == nil {
		return errorclass.Errorf(errorclass.Transient,
			"spec.infrastructureProviderStatus is not set; it is once the Infrastructure is ready")
	}
	var err error
	if d.shoot, d.scope, err = d.Resolve(ctx, d.worker.Spec.SecretRef, d.cluster, actuation.Statuses{
		Infrastructure: d.worker.Spec.InfrastructureProviderStatus, Worker: d.worker.Status.ProviderStatus,
	}); err != nil {
		return err
	}
	return d.resolvePools(ctx, d.shoot.Profile)
}

func (d *delegate) PreReconcileHook(ctx context.Context) error {
	if !extensionscontroller.IsHibernationEnabled(d.cluster) {
		if err := importImages(ctx, d.scope, desiredpool.CachedImages(d.shoot)); err != nil {
			return err
		}
	}
	if err := d.markPools(ctx); err != nil && d.Providers.IsSilent(d.scope.Credentials.Server) {
		return err // the rest would only load the seed, and fail in the end
	} else if err != nil { // no node depends on it
		logf.FromContext(ctx).Error(err, "Cannot show what a drain does to the pools")
	}
	// For a class that it finds missing after this hook, the generic actuator waits to see the old and the new
	// MachineSet side by side. After a quick rollout the old one is gone, and that wait only ends by time-out.
	return d.DeployMachineClasses(ctx)
}

func (d *delegate) GenerateMachineDeployments(context.Context) (extensionsworker.MachineDeployments, error) {
	var deployments extensionsworker.MachineDeployments
	for _, zone := range d.zones {
		deployments = append(deployments, zone.Deployment)
	}
	return deployments, nil
}

func (d *delegate) UpdateMachineImagesStatus(ctx context.Context) error {
	status := &v1alpha1.WorkerStatus{TypeMeta: v1alpha1.TypeMetaFor("WorkerStatus")}
	for _, used := range d.images {
		if !slices.ContainsFunc(status.MachineImages, func(image v1alpha1.MachineImage) bool {
			return equality.Semantic.DeepEqual(image, used)
		}) {
			status.MachineImages = append(status.MachineImages, used)
		}
	}
	patch := client.MergeFrom(d.worker.DeepCopy())
	d.worker.Status.ProviderStatus = &runtime.RawExtension{Object: status}
	return d.SeedClient.Status().Patch(ctx, d.worker, patch)
}

// PostReconcileHook runs when a rollout is over, which is when the last user of an image or network has gone.
func (d *delegate) PostReconcileHook(ctx context.Context) error {
	if extensionscontroller.IsHibernationEnabled(d.cluster) {
		if err := d.removeRemainingMachines(ctx); err != nil {
			return err
		}
	}
	usage, err := d.Usage(ctx, d.scope, d.worker.Namespace)
	if err != nil {
		return err
	}
	return errors.Join(d.scope.PruneImages(ctx, usage), d.scope.PruneNetworks(ctx, usage))
}

// PreDeleteHook finds out whether the credentials still work. MCM drops the code of a failed deletion, and without one
// Gardener would not let the owner force it.
func (d *delegate) PreDeleteHook(ctx context.Context) error {
	scope, err := d.Scope(ctx, d.worker.Spec.SecretRef, d.cluster)
	if err == nil {
		_, err = scope.MachineNames(ctx)
	}
	return err
}

func (d *delegate) PostDeleteHook(ctx context.Context) error {
	scope, err := d.Scope(ctx, d.worker.Spec.SecretRef, d.cluster)
	if err != nil {
		return err
	}
	usage, err := scope.Usage(ctx, nil)
	if err != nil {
		return err
	}
	return scope.PruneImages(ctx, usage)
}
