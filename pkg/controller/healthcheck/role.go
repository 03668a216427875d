package healthcheck

import (
	"context"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// outdatedRole reports a Role that was not applied again at an upgrade.
func (c *checks) outdatedRole(
	ctx context.Context, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) ([]problem, error) {
	// A Role that is current is not asked for again until the next reconcile.
	key := "role/" + string(worker.UID) + worker.Annotations[v1beta1constants.GardenerTimestamp]
	if _, passed := c.passedPreflight.Get(key); passed {
		return nil, nil
	}
	scope, err := c.Scope(ctx, worker.Spec.SecretRef, cluster)
	var advice string
	if err == nil {
		advice, err = preflight.OutdatedRole(ctx, scope)
	}
	if advice != "" {
		return []problem{{advice, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem}}}, nil
	}
	if err == nil { // the check of the VMs reports credentials and a provider cluster that do not work
		c.passedPreflight.Set(key, true, 24*time.Hour)
	}
	return nil, nil
}
