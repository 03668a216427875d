package controlplane

import (
	"context"
	"errors"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// valuesProvider passes the same typed input to all charts.
type valuesProvider struct {
	actuation.Access
}

func (p valuesProvider) values(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane, cluster *extensionscontroller.Cluster, scaledDown bool,
) (chartValues, error) {
	input, err := p.input(ctx, cp, cluster)
	if extensionscontroller.GetControlPlaneReplicas(cluster, scaledDown, 1) > 0 {
		input.Replicas = 1
	}
	return chartValues{inputKey: input}, actuation.WithCodes(err)
}

func (p valuesProvider) input(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane, cluster *extensionscontroller.Cluster,
) (desiredcontrolplane.ControlPlane, error) {
	profile, err := shootpkg.StoredProfile(&cluster.CloudProfile.Spec)
	if err != nil && cluster.Shoot.DeletionTimestamp == nil { // without it, the limits on load balancers would lapse
		return desiredcontrolplane.ControlPlane{}, err
	}
	profile.Spec = &cluster.CloudProfile.Spec
	config, errs := validation.ControlPlane(cp.Spec.ProviderConfig, profile)
	// A shoot that ran goes on without what has become invalid, and its health check tells.
	if len(errs) > 0 && !shootpkg.HasComeUp(cluster.Shoot) && cluster.Shoot.DeletionTimestamp == nil {
		return desiredcontrolplane.ControlPlane{}, errorclass.Invalid(errs)
	}
	infrastructure, err := decode.Stored[v1alpha1.InfrastructureStatus](cp.Spec.InfrastructureProviderStatus)
	if err != nil {
		return desiredcontrolplane.ControlPlane{}, err
	}
	scope, err := p.Scope(ctx, cp.Spec.SecretRef, cluster)
	if err != nil {
		return desiredcontrolplane.ControlPlane{}, err
	}
	return desiredcontrolplane.ControlPlane{
		Owner:             scope.Owner,
		Config:            config,
		Networks:          infrastructure.Networks,
		ClaimNamespaces:   infrastructure.ClaimNamespaces,
		IPFamilies:        shootpkg.NewShoot(cluster.Shoot, scope.Namespace(), nil).IPFamilies,
		VolumeTypes:       profile.PersistentVolumeTypes(),
		Profile:           profile,
		Credentials:       scope.Credentials,
		SeedNamespace:     cp.Namespace,
		GenericKubeconfig: extensionscontroller.GenericTokenKubeconfigSecretNameFromCluster(cluster),
	}, nil
}

func (p valuesProvider) GetControlPlaneChartValues(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane, cluster *extensionscontroller.Cluster,
	_ secretsmanager.Reader, _ map[string]string, scaledDown bool,
) (chartValues, error) {
	return p.values(ctx, cp, cluster, scaledDown)
}

func (p valuesProvider) GetControlPlaneShootChartValues(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane,
	cluster *extensionscontroller.Cluster, _ secretsmanager.Reader, _ map[string]string,
) (chartValues, error) {
	return p.values(ctx, cp, cluster, false)
}

func (p valuesProvider) GetControlPlaneShootCRDsChartValues(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane, cluster *extensionscontroller.Cluster,
) (chartValues, error) {
	return p.values(ctx, cp, cluster, false)
}

func (p valuesProvider) GetStorageClassesChartValues(
	ctx context.Context, cp *extensionsv1alpha1.ControlPlane, cluster *extensionscontroller.Cluster,
) (chartValues, error) {
	return p.values(ctx, cp, cluster, false)
}

// GetConfigChartValues is never called, as there is no such chart.
func (valuesProvider) GetConfigChartValues(
	context.Context, *extensionsv1alpha1.ControlPlane, *extensionscontroller.Cluster,
) (chartValues, error) {
	return nil, errors.ErrUnsupported
}
