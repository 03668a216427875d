package worker

import (
	"context"
	"errors"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// markMigratingPools keeps the Leases that `gardener-kubevirt drain-plan` reads.
func (d *delegate) markMigratingPools(ctx context.Context) error {
	ctx = providercluster.WithReason(ctx, "it shows the provider cluster's operator which pools migrate")
	wanted := desiredpool.MigrationMarks(d.shoot, d.zones, true)
	if len(wanted) > 0 {
		isGranted, err := d.scope.May(ctx, authorizationv1.ResourceAttributes{
			Namespace: d.scope.Namespace(), Verb: "create",
			Group: kubevirtv1.GroupVersion.Group, Resource: "virtualmachineinstancemigrations",
		})
		if err != nil {
			return err
		}
		wanted = desiredpool.MigrationMarks(d.shoot, d.zones, isGranted)
	}
	names := sets.New[string]()
	var errs []error
	for _, mark := range wanted {
		names.Insert(mark.Name)
		_, err := providercluster.Ensure(ctx, d.scope, mark, func(existing *coordinationv1.Lease) { existing.Labels = mark.Labels })
		errs = append(errs, err)
	}
	options := client.ListOptions{
		Namespace: d.scope.Namespace(), LabelSelector: labels.SelectorFromSet(naming.OwnerLabels(d.scope.Owner)),
	}
	client.HasLabels{naming.LabelMigratingPool}.ApplyToList(&options)
	var present coordinationv1.LeaseList
	_, err := d.scope.Browse(ctx, &present, options)
	errs = append(errs, err)
	for _, mark := range present.Items {
		if !names.Has(mark.Name) && !d.keeps(mark.Labels[naming.LabelMigratingPool]) {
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
