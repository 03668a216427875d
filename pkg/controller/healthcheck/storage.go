package healthcheck

import (
	"context"
	"fmt"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// remainingVolumes says why a shoot that has switched storage off still has the CSI driver.
func (c *checks) remainingVolumes(
	ctx context.Context, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) ([]problem, error) {
	config, _ := decode.Config[v1alpha1.ControlPlaneConfig](cluster.Shoot.Spec.Provider.ControlPlaneConfig, nil)
	// A shoot without volumes is not asked for them again until the next reconcile.
	key := "volumes/" + string(worker.UID) + worker.Annotations[v1beta1constants.GardenerTimestamp]
	if _, passed := c.passedPreflight.Get(key); passed || shootpkg.HasStorage(config) {
		return nil, nil
	}
	scope, err := c.Scope(ctx, worker.Spec.SecretRef, cluster)
	var volumes int
	if err == nil {
		volumes, err = scope.CountVolumesInUse(ctx)
	}
	if volumes > 0 {
		return []problem{{
			fmt.Sprintf("storage.enabled is false, but the CSI driver stays for the shoot's %d volumes and snapshots; "+
				"delete them and reconcile the Shoot, or enable storage again", volumes),
			[]gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem},
		}}, nil
	}
	if err == nil { // the check of the VMs reports credentials and a provider cluster that do not work
		c.passedPreflight.Set(key, true, 24*time.Hour)
	}
	return nil, nil
}
