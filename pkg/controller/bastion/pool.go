package bastion

import (
	"context"

	extensionsbastion "github.com/gardener/gardener/extensions/pkg/bastion"
	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// resolvePool returns the pool that a bastion is a machine of. It is the shoot's first, cut down to one small VM with its
// root disk, unless the CloudProfile's spec.bastion names a machine type or an image.
func (a *actuator) resolvePool(
	ctx context.Context, scope *providercluster.Scope, cluster *extensionscontroller.Cluster,
) (*shootpkg.Shoot, *shootpkg.Pool, error) {
	infra, err := a.Infrastructure(ctx, cluster)
	if err != nil {
		return nil, nil, err
	}
	shoot, _, err := a.Resolve(ctx, infra.Spec.SecretRef, cluster, actuation.Statuses{Infrastructure: infra.Status.ProviderStatus})
	if err != nil {
		return nil, nil, err
	}
	profile := shoot.Profile
	specs := shootpkg.PoolSpecs(cluster.Shoot)
	if infra.Status.ProviderStatus == nil || len(specs) == 0 || len(specs[0].Zones) == 0 {
		return nil, nil, errorclass.Errorf(errorclass.Transient, "the shoot has no nodes yet")
	}

	spec := specs[0]
	spec.DataVolumes = nil
	chosen := ptr.Deref(profile.Spec.Bastion, gardencorev1beta1.Bastion{})
	if chosen != (gardencorev1beta1.Bastion{}) {
		machine, err := extensionsbastion.GetMachineSpecFromCloudProfile(cluster.CloudProfile)
		if err != nil {
			return nil, nil, errorclass.Errorf(errorclass.InvalidInput, "spec.bastion of the CloudProfile: %w", err)
		}
		spec.MachineType, spec.MachineImage = machine.MachineTypeName,
			extensionsv1alpha1.MachineImage{Name: machine.ImageBaseName, Version: machine.ImageVersion}
	}
	pool, errs := shootpkg.ResolvePool(spec, profile, shootpkg.WorkersPath().Index(0))
	if len(errs) > 0 {
		return nil, nil, errorclass.Invalid(errs)
	}
	// The image may boot with only one of the bootloaders.
	pool.Config = &v1alpha1.WorkerConfig{Bootloader: pool.Config.Bootloader}
	if chosen.MachineType == nil {
		pool.Type.CPU, pool.Type.Memory, pool.Type.Extension = resource.MustParse("1"),
			resource.MustParse("1Gi"), v1alpha1.MachineType{Hosts: pool.Type.Extension.Hosts}
	}

	shoot.Pools = []*shootpkg.Pool{pool}
	// The cache is the Worker's. If it lacks this image, the bastion imports its own.
	for _, image := range desiredpool.CachedImages(shoot) {
		cached, err := scope.Get(ctx, image.Name, &cdiv1beta1.DataVolume{})
		if err != nil {
			return nil, nil, err
		}
		pool.Config.DisablePreAllocatedDataVolumes = !cached
	}
	return shoot, pool, nil
}
