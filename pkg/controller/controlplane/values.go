package controlplane

import (
	"context"
	"errors"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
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
	isDeleted := cluster.Shoot.DeletionTimestamp != nil
	// An unreadable profile must not hold up a deletion. For any other shoot, the limits on load balancers would lapse.
	if isDeleted {
		if _, err := shootpkg.StoredProfile(&cluster.CloudProfile.Spec); err != nil {
			cluster.CloudProfile.Spec.ProviderConfig = nil
		}
	}
	shoot, scope, err := p.Resolve(ctx, cp.Spec.SecretRef, cluster,
		actuation.Statuses{Infrastructure: cp.Spec.InfrastructureProviderStatus})
	if err != nil {
		return desiredcontrolplane.ControlPlane{}, err
	}
	config, errs := validation.ControlPlane(cp.Spec.ProviderConfig, shoot.Profile)
	// A shoot that has come up goes on without what has become invalid. The condition EveryNodeReady reports it.
	if len(errs) > 0 && !shootpkg.HasComeUp(cluster.Shoot) && !isDeleted {
		return desiredcontrolplane.ControlPlane{}, errorclass.Invalid(errs)
	}
	var volumes int
	if !shootpkg.HasStorage(config) {
		// A deletion removes the disks without the driver.
		if volumes, err = scope.CountVolumesInUse(ctx); err != nil && !isDeleted {
			return desiredcontrolplane.ControlPlane{}, err
		}
	}
	return desiredcontrolplane.ControlPlane{
		HasVolumes:        volumes > 0,
		Owner:             shoot.Owner,
		Config:            config,
		Networks:          shoot.Networks,
		IPFamilies:        shoot.IPFamilies,
		VolumeTypes:       shoot.Profile.PersistentVolumeTypes(),
		Profile:           shoot.Profile,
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
