package cli

import (
	"cmp"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// applyDefaults fills in what gardener-apiserver, its admission plugins and gardenlet would, as far as it bears on
// machines. old is nil for a new Shoot.
func applyDefaults(stored, old *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfileSpec) {
	gardencorev1beta1.SetObjectDefaults_Shoot(stored)
	project := strings.TrimPrefix(cmp.Or(stored.Namespace, metav1.NamespaceDefault), gardenerutils.ProjectNamespacePrefix)
	stored.Status.TechnicalID = gardenerutils.ComputeTechnicalID(project, stored)
	stored.Status.UID = cmp.Or(stored.Status.UID, stored.UID, placeholderUID)

	previous := ptr.Deref(old, gardencorev1beta1.Shoot{})
	kubernetes := &stored.Spec.Kubernetes
	kubernetes.Version = completeVersion(cmp.Or(kubernetes.Version, previous.Spec.Kubernetes.Version),
		profile.Kubernetes.Versions)
	for i := range stored.Spec.Provider.Workers {
		pool := &stored.Spec.Provider.Workers[i]
		if machineType := v1beta1helper.FindMachineTypeByName(profile.MachineTypes, pool.Machine.Type); machineType != nil &&
			pool.Machine.Architecture == nil {
			pool.Machine.Architecture = new(cmp.Or(machineType.GetArchitecture(profile.MachineCapabilities),
				v1beta1constants.ArchitectureAMD64))
		}
		before := shootpkg.FindWorker(&previous, pool.Name).Machine
		pool.Machine.Architecture = cmp.Or(pool.Machine.Architecture, before.Architecture) // the profile may have lost the type
		defaultImage(&pool.Machine, before.Image, profile)
		if own := pool.Kubernetes; own != nil && own.Version != nil {
			own.Version = new(completeVersion(*own.Version, profile.Kubernetes.Versions))
		}
	}
	if v1beta1helper.IsWorkerless(stored) {
		return
	}

	// What the plugin ShootResourceReservation sets, unless it is configured to use its formula.
	kubernetes.Kubelet = cmp.Or(kubernetes.Kubelet, &gardencorev1beta1.KubeletConfig{})
	reserved := cmp.Or(kubernetes.Kubelet.KubeReserved, &gardencorev1beta1.KubeletConfigReserved{})
	reserved.CPU = cmp.Or(reserved.CPU, new(resource.MustParse("80m")))
	reserved.Memory = cmp.Or(reserved.Memory, new(resource.MustParse("1Gi")))
	reserved.PID = cmp.Or(reserved.PID, new(resource.MustParse("20k")))
	kubernetes.Kubelet.KubeReserved = reserved
}

// defaultImage keeps the image that the pool has, or else picks the latest that suits the machine.
func defaultImage(
	machine *gardencorev1beta1.Machine, old *gardencorev1beta1.ShootMachineImage, profile *gardencorev1beta1.CloudProfileSpec,
) {
	image := ptr.Deref(cmp.Or(machine.Image, old), gardencorev1beta1.ShootMachineImage{})
	if old != nil && old.Name == image.Name && ptr.Deref(image.Version, "") == "" {
		image.Version = old.Version
	}
	for _, candidate := range profile.MachineImages {
		var versions []gardencorev1beta1.ExpirableVersion
		for _, version := range candidate.Versions {
			if v1beta1helper.ArchitectureSupportedByImageVersion(version,
				ptr.Deref(machine.Architecture, ""), profile.MachineCapabilities) {
				versions = append(versions, version.ExpirableVersion)
			}
		}
		if image.Name == candidate.Name || image.Name == "" && len(versions) > 0 {
			image.Name, image.Version = candidate.Name, new(completeVersion(ptr.Deref(image.Version, ""), versions))
		}
	}
	machine.Image = &image
}

// completeVersion turns a version such as "1.34", or none, into the latest match that is neither expired nor a preview.
func completeVersion(given string, offered []gardencorev1beta1.ExpirableVersion) string {
	var matches []gardencorev1beta1.ExpirableVersion
	for _, version := range offered {
		if version.Version == given {
			return given
		}
		if given == "" || strings.HasPrefix(version.Version, given+".") {
			matches = append(matches, version)
		}
	}
	if found, latest, _ := v1beta1helper.GetLatestQualifyingVersion(matches); found {
		return latest.Version
	}
	return given
}
