package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/utils/ptr"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// rollingOperations are the annotations with which a Shoot's owner starts a rotation that replaces all nodes.
var rollingOperations = []string{
	v1beta1constants.OperationRotateCredentialsStart, v1beta1constants.OperationRotateCAStart,
	v1beta1constants.OperationRotateServiceAccountKeyStart,
}

// rollReasons says why a pool's machines are replaced; nothing if they are kept. The verdict is that of the hash
// which the Worker uses. The traits only put it into words.
func rollReasons(old, updated *Shoot, poolName string) ([]string, error) {
	oldHash, before, oldErr := describe(old, poolName)
	newHash, after, newErr := describe(updated, poolName)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}

	var reasons []string
	if oldHash != newHash {
		for i, trait := range after {
			switch previous := before[i].Value; {
			case previous == trait.Value:
			case i < len(gardenerTraitNames):
				reasons = append(reasons, fmt.Sprintf("%s changes from %s to %s", trait.Name, previous, trait.Value))
			default:
				reasons = append(reasons, "a change in "+trait.Name)
			}
		}
		if len(reasons) == 0 {
			reasons = append(reasons, "a change in node-local DNS")
		}
	}
	for _, operation := range v1beta1helper.GetShootGardenerOperations(updated.Stored.Annotations) {
		if rolls(operation, poolName) {
			reasons = append(reasons, "the operation "+operation)
		}
	}
	for _, operation := range v1beta1helper.GetShootMaintenanceOperations(updated.Stored.Annotations) {
		if rolls(operation, poolName) {
			reasons = append(reasons, "the operation "+operation+", in the next maintenance window")
		}
	}
	return reasons, nil
}

func rolls(operation, pool string) bool {
	name, list, _ := strings.Cut(operation, "=")
	pools := strings.Split(list, ",")
	return slices.Contains(rollingOperations, operation) ||
		(name == v1beta1constants.OperationRolloutWorkers || name == v1beta1constants.OperationRotateRolloutWorkers) &&
			(slices.Contains(pools, pool) || slices.Contains(pools, "*"))
}

var gardenerTraitNames = []string{
	"the Kubernetes minor version", "the machine type", "the image", "the root volume", "the container runtime",
}

func describe(s *Shoot, poolName string) (string, []desiredpool.Trait, error) {
	spec := shootpkg.FindWorker(s.Stored, poolName)
	pool := s.pool(poolName)
	version, err := shootpkg.WorkerVersion(s.Stored, spec)
	if pool == nil || err != nil {
		return "", nil, fmt.Errorf("%s: pool %s cannot be compared: %w", s.File, poolName, errorclass.Invalid(s.Errs))
	}
	volume := ptr.Deref(spec.Volume, gardencorev1beta1.Volume{VolumeSize: "the machine type's"})

	var traits []desiredpool.Trait
	for i, value := range []string{
		fmt.Sprintf("%d.%d", version.Major(), version.Minor()),
		pool.MachineType,
		pool.MachineImage.Name + " " + pool.MachineImage.Version,
		strings.TrimSpace(volume.VolumeSize + " " + ptr.Deref(volume.Type, "")),
		string(ptr.Deref(spec.CRI, gardencorev1beta1.CRI{}).Name),
	} {
		traits = append(traits, desiredpool.Trait{Name: gardenerTraitNames[i], Value: value})
	}
	traits = append(traits, desiredpool.Trait{
		Name:  "the kubelet's reservations, eviction thresholds or CPU manager policy",
		Value: strings.Join(gardenerutils.CalculateDataStringForKubeletConfiguration(shootpkg.WorkerKubelet(s.Stored, spec)), " "),
	})
	ours, traitsErr := desiredpool.Traits(pool, s.Resolved.NetworksOf(pool))
	hash, err := desiredpool.Hash(pool, s.Resolved.NetworksOf(pool))
	return hash, append(traits, ours...), errors.Join(traitsErr, err)
}
