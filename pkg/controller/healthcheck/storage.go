package healthcheck

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// remainingVolumes says why a shoot that has switched storage off still has the CSI driver.
func remainingVolumes(ctx context.Context, s subject) ([]problem, error) {
	cluster, err := s.cluster()
	if err != nil {
		return nil, err
	}
	if config, _ := decode.Config[v1alpha1.ControlPlaneConfig](cluster.Shoot.Spec.Provider.ControlPlaneConfig, nil); shootpkg.HasStorage(config) {
		return nil, nil
	}
	scope, err := s.scope()
	if err != nil {
		return nil, err
	}
	volumes, err := scope.CountVolumesInUse(ctx)
	if volumes == 0 {
		return nil, err
	}
	return []problem{{
		fmt.Sprintf("storage.enabled is false, but the CSI driver stays for the shoot's %d volumes and snapshots; "+
			"delete them and reconcile the Shoot, or enable storage again", volumes),
		[]gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem},
	}}, nil
}
