package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	maintenancehelper "github.com/gardener/gardener/pkg/controllermanager/controller/shoot/maintenance/helper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// laterReasons says what a change has maintenance roll a pool for, that it would not have without the change.
func laterReasons(old, updated *Shoot, name string) []string {
	before := maintenanceRolls(old, name)
	return slices.DeleteFunc(maintenanceRolls(updated, name), func(reason string) bool { return slices.Contains(before, reason) })
}

// maintenanceRolls returns the updates by which maintenance will replace a pool's nodes. It asks Gardener's own helpers.
func maintenanceRolls(s *Shoot, name string) (reasons []string) {
	pool, profile := shootpkg.FindWorker(s.Stored, name), &gardencorev1beta1.CloudProfile{Spec: *s.Profile.Spec}
	version, err := shootpkg.WorkerVersion(s.Stored, pool)
	if err != nil {
		return nil // validation reports it
	}
	// A patch version is updated in place, and only an expiry brings another minor version.
	_, offered, _ := v1beta1helper.KubernetesVersionExistsInCloudProfile(profile, version.Original())
	if when := expiry(offered); when != "" {
		target, _ := maintenancehelper.DetermineVersionForStrategy(profile.Spec.Kubernetes.Versions, version.Original(),
			v1beta1helper.GetLatestVersionForPatchAutoUpdate, v1beta1helper.GetVersionForForcefulUpdateToConsecutiveMinor, true)
		if next, err := semver.NewVersion(target); err == nil && next.Minor() != version.Minor() {
			reasons = append(reasons, fmt.Sprintf("maintenance updates Kubernetes to %s, as %s %s", target, version, when))
		}
	}
	if reason := imageRoll(s, pool, profile, version); reason != "" {
		reasons = append(reasons, reason)
	}
	return reasons
}

func imageRoll(s *Shoot, pool gardencorev1beta1.Worker, profile *gardencorev1beta1.CloudProfile, kubelet *semver.Version) string {
	used, machineType := pool.Machine.Image, v1beta1helper.FindMachineTypeByName(profile.Spec.MachineTypes, pool.Machine.Type)
	if used == nil || used.Version == nil || machineType == nil {
		return ""
	}
	image, err := maintenancehelper.DetermineMachineImage(profile, used)
	// The filter panics on a constraint that it cannot read. Validation reports that, unless it was so before.
	if err != nil || image.UpdateStrategy == nil || slices.ContainsFunc(image.Versions, func(version gardencorev1beta1.MachineImageVersion) bool {
		_, err := semver.NewConstraint(ptr.Deref(version.KubeletVersionConstraint, "*"))
		return err != nil
	}) {
		return ""
	}
	usable := maintenancehelper.FilterMachineImageVersions(&image, pool, kubelet, machineType, profile.Spec.MachineCapabilities)
	when := "no longer fits the pool"
	if exists, index := v1beta1helper.ShootMachineImageVersionExists(*usable, *used); exists {
		when = expiry(usable.Versions[index].ExpirableVersion)
	}
	autoUpdate := ptr.Deref(ptr.Deref(s.Stored.Spec.Maintenance, gardencorev1beta1.Maintenance{}).AutoUpdate, gardencorev1beta1.MaintenanceAutoUpdate{})
	// Where Gardener finds no version to force, the maintenance fails, and replaces nothing.
	if target, _ := maintenancehelper.DetermineMachineImageVersion(used, usable, false); target != "" && ptr.Deref(autoUpdate.MachineImageVersion, false) {
		return fmt.Sprintf("the next maintenance updates the image to %s %s", used.Name, target)
	}
	if target, _ := maintenancehelper.DetermineMachineImageVersion(used, usable, true); target != "" && when != "" {
		return fmt.Sprintf("maintenance updates the image to %s %s, as %s %s", used.Name, target, *used.Version, when)
	}
	return ""
}

// expiry says when a version expires, or nothing if it has no such date.
func expiry(version gardencorev1beta1.ExpirableVersion) string {
	date := version.ExpirationDate //nolint:staticcheck // still served
	for _, stage := range version.Lifecycle {
		if stage.Classification == gardencorev1beta1.ClassificationExpired {
			date = cmp.Or(stage.StartTime, &metav1.Time{})
		}
	}
	switch {
	case v1beta1helper.VersionIsExpired(version):
		return "has expired"
	case date != nil:
		return "expires on " + date.UTC().Format(time.DateOnly)
	}
	return ""
}

// newSchedules names the times at which a shoot is to hibernate, and was not before.
func newSchedules(old, updated *Shoot) (reasons []string) {
	starts := func(s *Shoot) sets.Set[string] {
		found := sets.New[string]()
		for _, schedule := range ptr.Deref(s.Stored.Spec.Hibernation, gardencorev1beta1.Hibernation{}).Schedules {
			if schedule.Start != nil {
				found.Insert(fmt.Sprintf("%q in %s", *schedule.Start, ptr.Deref(schedule.Location, "UTC")))
			}
		}
		return found
	}
	for _, start := range sets.List(starts(updated).Difference(starts(old))) {
		reasons = append(reasons, "the shoot hibernates by the schedule "+start)
	}
	return reasons
}
