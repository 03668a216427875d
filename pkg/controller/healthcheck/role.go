package healthcheck

import (
	"context"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// outdatedRole reports a Role that was not applied again at an upgrade.
func outdatedRole(ctx context.Context, s subject) ([]problem, error) {
	scope, err := s.scope()
	if err != nil {
		return nil, err
	}
	advice, err := preflight.OutdatedRole(ctx, scope)
	if advice == "" {
		return nil, err
	}
	return []problem{{advice, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem}}}, nil
}
