package actuation

import (
	"cmp"
	"context"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Statuses are the provider statuses that an operation builds on. Either may be nil.
type Statuses struct {
	// Infrastructure has the shoot's networks and location.
	Infrastructure *runtime.RawExtension
	// Worker has the images in use, which stand in for those that the profile has dropped.
	Worker *runtime.RawExtension
}

// Resolve returns a shoot of the seed with its profile and networks, but without pools, and its view of the provider cluster.
func (a Access) Resolve(
	ctx context.Context, credentials corev1.SecretReference, cluster *extensionscontroller.Cluster, statuses Statuses,
) (*shootpkg.Shoot, *providercluster.Scope, error) {
	infrastructure, infrastructureErr := decode.Stored[v1alpha1.InfrastructureStatus](statuses.Infrastructure)
	worker, workerErr := decode.Stored[v1alpha1.WorkerStatus](statuses.Worker)
	profile, profileErr := shootpkg.StoredProfile(&cluster.CloudProfile.Spec)
	if err := cmp.Or(infrastructureErr, workerErr, profileErr); err != nil {
		return nil, nil, err
	}
	scope, err := a.Scope(ctx, credentials, cluster)
	if err != nil {
		return nil, nil, err
	}
	profile = profile.In(cluster.Shoot.Spec.Region)
	profile.ImagesInUse = worker.MachineImages
	shoot := shootpkg.New(cluster.Shoot, profile, scope.Namespace(), infrastructure.Networks)
	shoot.Location, shoot.ClaimNamespaces = infrastructure.Location, infrastructure.ClaimNamespaces
	return shoot, scope, nil
}
