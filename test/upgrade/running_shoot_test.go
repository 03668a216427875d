package upgrade

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// recording is what a release's own programs have stored for a running shoot. TestRecordARunningShoot writes it.
type recording []byte

// objectsOf returns the recorded objects of the kind of T. It fails if T lacks any of their fields.
func objectsOf[T any](t *testing.T, r recording) (objects []*T) {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(r)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		var header metav1.TypeMeta
		require.NoError(t, errors.Join(err, yaml.Unmarshal(document, &header)))
		if header.Kind == reflect.TypeFor[T]().Name() {
			objects = append(objects, new(T))
			require.NoError(t, yaml.UnmarshalStrict(document, objects[len(objects)-1]))
		}
	}
}

func TestARunningShootIsTakenOver(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/running/shoot.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			r := recording(content)
			shoot := r.resolve(t)
			r.requireSameMachines(t, shoot)
			r.requireSameLoadBalancers(t, shoot)
		})
	}
}

// resolve takes the shoot from the statuses, as the Worker does.
func (r recording) resolve(t *testing.T) *shootpkg.Shoot {
	infra, worker := objectsOf[extensionsv1alpha1.Infrastructure](t, r)[0], objectsOf[extensionsv1alpha1.Worker](t, r)[0]
	state := openWhole[v1alpha1.InfrastructureStatus](t, infra.Status.State)
	status := openWhole[v1alpha1.InfrastructureStatus](t, infra.Status.ProviderStatus)
	require.NotEmpty(t, state.Location.NamespaceUID)
	require.Equal(t, status.Location, state.Location)

	stored := objectsOf[gardencorev1beta1.Shoot](t, r)[0]
	profile, err := shootpkg.StoredProfile(&objectsOf[gardencorev1beta1.CloudProfile](t, r)[0].Spec)
	require.NoError(t, err)
	profile.ImagesInUse = openWhole[v1alpha1.WorkerStatus](t, worker.Status.ProviderStatus).MachineImages
	_, errs := validation.Shoot(stored, profile, state.Location.Namespace)
	require.Empty(t, errs)

	shoot := shootpkg.New(stored, profile, state.Location.Namespace, status.Networks)
	shoot.Location, shoot.ClaimNamespaces = status.Location, status.ClaimNamespaces
	require.Empty(t, validation.Pools(shoot, worker.Spec.Pools, profile))
	return shoot
}

func (r recording) requireSameMachines(t *testing.T, shoot *shootpkg.Shoot) {
	zones, err := desiredpool.Zones(shoot)
	require.NoError(t, err)
	classes := objectsOf[machinev1alpha1.MachineClass](t, r)
	require.Len(t, classes, 1)
	require.Len(t, zones, 1)
	require.Equal(t, classes[0].Name, zones[0].Deployment.ClassName, "a class of another name replaces the nodes")
	spec := openWhole[v1alpha1.MachineProviderSpec](t, &classes[0].ProviderSpec)

	leases := map[string]*coordinationv1.Lease{}
	for _, lease := range objectsOf[coordinationv1.Lease](t, r) {
		if lease.Labels[naming.LabelMigratingPool] != "" {
			require.Equal(t, lease.Name, desiredpool.Marks(shoot, zones, true)[0].Name)
		}
		leases[lease.Labels[naming.LabelMachine]] = lease
	}
	vms := objectsOf[kubevirtv1.VirtualMachine](t, r)
	require.Len(t, vms, 2)
	for _, vm := range vms {
		require.True(t, naming.Owns(shoot.Owner, vm))
		stored := leases[vm.Name]
		claim := desiredmachine.Machine{Class: spec, Namespace: shoot.Namespace, Name: vm.Name}.
			AddressClaim(ipam.HolderOf(stored).Network, netip.MustParseAddr(stored.Annotations[naming.AnnotationAddress]))
		require.Equal(t, client.ObjectKeyFromObject(stored), client.ObjectKeyFromObject(claim))
		// The driver adds this label to the claims that lack it.
		require.Equal(t, labels.Merge(stored.Labels, labels.Set{naming.LabelProviderNamespace: shoot.Namespace}), labels.Set(claim.Labels))
	}
}

// requireSameLoadBalancers finds none for v0.1.0-dev, whose cloud controller was not this project's, and never ran in its
// landscape. TestWhatUpstreamLeftIsTakenOver covers those.
func (r recording) requireSameLoadBalancers(t *testing.T, shoot *shootpkg.Shoot) {
	services := objectsOf[corev1.Service](t, r)
	if len(services) == 0 {
		return
	}
	inShoot, inProvider := services[0], services[1]
	balancer := desiredloadbalancer.LoadBalancer{Service: inShoot, Config: cloudconfig.Config{
		Owner: shoot.Owner, Namespace: shoot.Namespace, LoadBalancers: *shoot.Profile.Config.LoadBalancers,
	}}
	require.Equal(t, inProvider.Name, balancer.Name())
	adjusted := inProvider.DeepCopy()
	balancer.Adjust(adjusted)
	require.Equal(t, inProvider, adjusted)

	stored := objectsOf[discoveryv1.EndpointSlice](t, r)
	require.Len(t, stored, 1)
	var backends []desirednetwork.Backend
	for _, endpoint := range stored[0].Endpoints {
		backends = append(backends, desirednetwork.Backend{Host: *endpoint.NodeName, Address: netip.MustParseAddr(endpoint.Addresses[0])})
	}
	wanted := desirednetwork.EndpointSlices(adjusted, backends, desirednetwork.SliceCount(len(backends)), shoot.Owner)
	require.Len(t, wanted, 1)
	require.Equal(t, stored[0].Name, wanted[0].Name)
	require.Equal(t, stored[0].Labels, wanted[0].Labels)
	require.Equal(t, stored[0].Ports, wanted[0].Ports)
}
