// Package actuation holds what all actuators need: the way from an extension resource to its provider namespace,
// and back from an error to Gardener's codes.
package actuation

import (
	"context"
	"fmt"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Access reaches the seed, and through the shoots' credentials there, the provider clusters.
type Access struct {
	SeedClient client.Client
	// SeedReader is uncached, for reads on which a deletion depends.
	SeedReader client.Reader
	Providers  *providercluster.Clients
}

// NewAccess returns the Access of a manager's controllers.
func NewAccess(mgr manager.Manager, providers *providercluster.Clients) Access {
	return Access{SeedClient: mgr.GetClient(), SeedReader: mgr.GetAPIReader(), Providers: providers}
}

// Scope returns the shoot's view of the provider cluster, with the credentials as they are now.
// It refuses them if they lead elsewhere than to the shoot's objects.
func (a Access) Scope(
	ctx context.Context, credentials corev1.SecretReference, cluster *extensionscontroller.Cluster,
) (*providercluster.Scope, error) {
	state, err := a.State(ctx, cluster)
	if err != nil {
		return nil, err
	}
	secret, err := extensionscontroller.GetSecretByReference(ctx, a.SeedClient, &credentials)
	if err != nil {
		return nil, fmt.Errorf("cannot read the shoot's credentials: %w", err)
	}
	scope, err := a.Providers.Scope(ctx, secret.Data, naming.OwnerOf(cluster.Shoot), state.Location)
	if err != nil {
		return nil, err
	}
	return scope.ClaimingFor(state.Networks, state.ClaimNamespaces), nil
}

// State returns where the shoot's objects are, and its offered networks; nothing before the first object is made. Unlike
// the Infrastructure's provider status, its state is written before anything is created, and survives a move to another seed.
func (a Access) State(ctx context.Context, cluster *extensionscontroller.Cluster) (v1alpha1.InfrastructureStatus, error) {
	infra, err := a.Infrastructure(ctx, cluster)
	if err != nil {
		return v1alpha1.InfrastructureStatus{}, client.IgnoreNotFound(err)
	}
	state, err := decode.Stored[v1alpha1.InfrastructureStatus](infra.Status.State)
	return ptr.Deref(state, v1alpha1.InfrastructureStatus{}), err
}

// Infrastructure returns the shoot's Infrastructure, as it is right now.
func (a Access) Infrastructure(
	ctx context.Context, cluster *extensionscontroller.Cluster,
) (*extensionsv1alpha1.Infrastructure, error) {
	infra := &extensionsv1alpha1.Infrastructure{}
	return infra, a.SeedReader.Get(ctx, client.ObjectKey{Namespace: cluster.ObjectMeta.Name, Name: cluster.Shoot.Name}, infra)
}

// Usage returns the networks and images that the shoot's MachineClasses and VMs need.
func (a Access) Usage(ctx context.Context, scope *providercluster.Scope, seedNamespace string) (providercluster.Usage, error) {
	var classes machinev1alpha1.MachineClassList
	if err := a.SeedReader.List(ctx, &classes, client.InNamespace(seedNamespace)); err != nil {
		return providercluster.Usage{}, fmt.Errorf("cannot list MachineClasses: %w", err)
	}
	var specs []*v1alpha1.MachineProviderSpec
	for _, class := range classes.Items {
		if class.DeletionTimestamp != nil {
			continue
		}
		spec, err := desiredmachine.ClassSpec(&class)
		if err != nil {
			return providercluster.Usage{}, err
		}
		specs = append(specs, spec)
	}
	return scope.Usage(ctx, specs)
}

// WithCodes gives an error the Gardener codes of its class.
func WithCodes(err error) error {
	if errorCodes := errorclass.Of(err).GardenerCodes(); len(errorCodes) > 0 {
		return v1beta1helper.NewErrorWithCodes(err, errorCodes...)
	}
	return err
}

// ForcedDeletionWait is short, because deletion is forced when the provider cluster cannot be relied on.
const ForcedDeletionWait = 15 * time.Second

// deletionPatience is how long a deletion may fail for a passing cause before its owner may force it.
const deletionPatience = 10 * time.Minute

// WithDeletionCodes is WithCodes for the deletion of a resource. Gardener allows force-deletion only after certain codes,
// and a provider cluster that is gone for good gives nothing but errors that seem to be passing.
func WithDeletionCodes(err error, resource metav1.Object) error {
	deleted := resource.GetDeletionTimestamp()
	if err == nil || deleted == nil || time.Since(deleted.Time) < deletionPatience {
		return WithCodes(err)
	}
	errorCodes := sets.New(errorclass.Of(err).GardenerCodes()...).Insert(gardencorev1beta1.ErrorCleanupClusterResources)
	return v1beta1helper.NewErrorWithCodes(err, sets.List(errorCodes)...)
}
