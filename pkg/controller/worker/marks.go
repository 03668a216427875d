package worker

import (
	"context"
	"errors"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// markPools keeps the Leases that `gardener-kubevirt drain-plan` reads.
func (d *delegate) markPools(ctx context.Context) error {
	ctx = providercluster.WithReason(ctx, "it shows the provider cluster's operator what a drain does to a pool")
	wanted := desiredpool.Marks(d.shoot, d.zones, true)
	if slices.ContainsFunc(wanted, func(mark *coordinationv1.Lease) bool { return mark.Labels[naming.LabelMigratingPool] != "" }) {
		isGranted, err := d.scope.May(ctx, authorizationv1.ResourceAttributes{
			Namespace: d.scope.Namespace(), Verb: "create",
			Group: kubevirtv1.GroupVersion.Group, Resource: "virtualmachineinstancemigrations",
		})
		if err != nil {
			return err
		}
		wanted = desiredpool.Marks(d.shoot, d.zones, isGranted)
	}
	names := sets.New[string]()
	var errs []error
	for _, mark := range wanted {
		names.Insert(mark.Name)
		_, err := providercluster.Ensure(ctx, d.scope, mark, func(existing *coordinationv1.Lease) {
			existing.Labels, existing.Annotations = mark.Labels, mark.Annotations
		})
		errs = append(errs, err)
	}
	options := providercluster.Marks(d.scope.Namespace())
	client.MatchingLabels(naming.OwnerLabels(d.scope.Owner)).ApplyToList(&options)
	var present coordinationv1.LeaseList
	_, err := d.scope.Browse(ctx, &present, options)
	errs = append(errs, err)
	for _, mark := range present.Items {
		if pool := desiredpool.MarkedPool(&mark); pool != "" && !names.Has(mark.Name) && !d.keeps(pool) {
			errs = append(errs, d.scope.Delete(ctx, &mark))
		}
	}
	return errors.Join(errs...)
}

// keeps reports whether a pool stays as it was built, because it is no longer valid.
func (d *delegate) keeps(name string) bool {
	return slices.ContainsFunc(d.worker.Spec.Pools, func(pool extensionsv1alpha1.WorkerPool) bool { return pool.Name == name }) &&
		!slices.ContainsFunc(d.shoot.Pools, func(pool *shootpkg.Pool) bool { return pool.Name == name })
}
