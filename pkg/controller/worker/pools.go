package worker

import (
	"context"
	"slices"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/gardener/shootstate"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// resolvePools builds the zones of all pools. A pool that has become invalid, through an edit of the CloudProfile or a
// stricter release, keeps the class that it has, and the condition EveryNodeReady reports it.
// Only a new or changed one is refused.
func (d *delegate) resolvePools(ctx context.Context, profile shootpkg.Profile) error {
	var refused field.ErrorList
	for i, spec := range d.worker.Spec.Pools {
		pool, errs := validation.Pool(d.shoot, spec, profile, shootpkg.WorkersPath().Index(i))
		if len(errs) == 0 {
			zones, err := d.zonesOf(pool)
			if err != nil {
				return err
			}
			d.shoot.Pools, d.zones, d.images = append(d.shoot.Pools, pool),
				append(d.zones, zones...), append(d.images, pool.Image)
			continue
		}

		if unchanged, err := d.keepPool(ctx, spec, profile); err != nil {
			return err
		} else if !unchanged {
			refused = append(refused, errs...)
		}
		for _, image := range profile.ImagesInUse {
			if image.Name == spec.MachineImage.Name && image.Version == spec.MachineImage.Version {
				d.images = append(d.images, image)
			}
		}
	}
	if extensionscontroller.IsHibernationEnabled(d.cluster) || d.cluster.Shoot.Status.IsHibernated || d.isRestoring() {
		return nil // sleeping, waking and moving go first, and the next reconcile refuses the change
	}
	return errorclass.Invalid(refused)
}

func (d *delegate) zonesOf(pool *shootpkg.Pool) ([]desiredpool.Zone, error) {
	alone := *d.shoot
	alone.Pools = []*shootpkg.Pool{pool}
	return desiredpool.Zones(&alone)
}

func (d *delegate) isRestoring() bool {
	return d.worker.Annotations[v1beta1constants.GardenerOperation] == v1beta1constants.GardenerOperationRestore
}

// keepPool adds the zones that an invalid pool has, with their present classes. It reports whether those are what the
// Shoot asks for.
func (d *delegate) keepPool(
	ctx context.Context, spec extensionsv1alpha1.WorkerPool, profile shootpkg.Profile,
) (unchanged bool, err error) {
	if !shootpkg.HasRolloutBounds(spec) || len(spec.Zones) == 0 || v1beta1helper.IsUpdateStrategyInPlace(spec.UpdateStrategy) {
		return false, nil // no release has built such a pool, and Gardener's helpers would panic
	}
	pool, unresolved := shootpkg.ResolvePool(spec, profile, nil)
	if pool == nil { // the names and bounds of its zones need no more of the machine type than this
		machineType := gardencorev1beta1.MachineType{Name: spec.MachineType, Architecture: spec.Architecture}
		pool, _ = shootpkg.ResolvePool(spec, shootpkg.Profile{
			Spec:   &gardencorev1beta1.CloudProfileSpec{MachineTypes: []gardencorev1beta1.MachineType{machineType}},
			Config: &v1alpha1.CloudProfileConfig{},
		}, nil)
	}
	zones, err := d.zonesOf(pool)
	if err != nil {
		return false, err
	}

	unchanged = true
	for _, zone := range zones {
		name, err := d.presentClassName(ctx, zone.Deployment)
		if err != nil {
			return false, err
		}
		if unchanged = unchanged && name == zone.Deployment.ClassName; name == "" {
			continue
		}
		zone.Deployment.ClassName, zone.Deployment.SecretName = name, name
		class := &machinev1alpha1.MachineClass{}
		switch err = d.SeedReader.Get(ctx, client.ObjectKey{Namespace: d.worker.Namespace, Name: name}, class); {
		case err == nil:
			zone.NodeTemplate = class.NodeTemplate
			if zone.Spec, err = desiredmachine.ClassSpec(class); err == nil {
				moveClaims(zone.Spec, d.shoot)
			}
		case len(unresolved) > 0 || slices.ContainsFunc(zone.Spec.Networks, func(network v1alpha1.NetworkStatus) bool { return network.Name == "" }):
			// Classes do not move to another seed. This one serves the Machines that exist, and makes no new VM.
			zone.Spec.VM, zone.Spec.CachedImage = nil, nil
		}
		if client.IgnoreNotFound(err) != nil {
			return false, err
		}
		d.zones = append(d.zones, zone)
	}
	return unchanged, nil
}

// presentClassName returns the class that a MachineDeployment has, or had in the former seed; none for a new one.
func (d *delegate) presentClassName(ctx context.Context, wanted extensionsworker.MachineDeployment) (string, error) {
	deployment := &machinev1alpha1.MachineDeployment{}
	err := d.SeedReader.Get(ctx, client.ObjectKey{Namespace: d.worker.Namespace, Name: wanted.Name}, deployment)
	if !apierrors.IsNotFound(err) || !d.isRestoring() {
		return deployment.Spec.Template.Spec.Class.Name, client.IgnoreNotFound(err)
	}
	state, err := shootstate.UnmarshalMachineState(d.worker.Status.State.Raw)
	if err != nil {
		return "", err
	}
	name := wanted.ClassName
	for _, set := range ptr.Deref(state.MachineDeployments[wanted.Name], shootstate.MachineDeploymentState{}).MachineSets {
		if name = set.Spec.Template.Spec.Class.Name; name == wanted.ClassName {
			break
		}
	}
	return name, nil
}
