package csi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// cluster is a real API server with the stand-in for KubeVirt. Each test has its own namespace in it.
var cluster *kubevirtcluster.Cluster

func TestMain(m *testing.M) {
	kubevirtcluster.RunTests(m.Run, &cluster)
}

const (
	// On shared storage a disk is a block device. On local storage it is a file, made once a VM needs it.
	shared, local = simulated.DefaultStorageClass, kubevirtcluster.LocalStorageClass
	gibibyte      = 1 << 30
)

// rig calls the controller as the sidecars do, with the shipped Role and policy, through a proxy that can spoil requests.
type rig struct {
	*testing.T
	server *controller.Server
	proxy  *faults.Proxy
	tenant kubevirtcluster.Tenant
	owner  v1alpha1.Owner
}

var namespaces atomic.Int32

func newRig(t *testing.T) *rig {
	t.Parallel()
	tenant, err := cluster.AddTenant(t.Context(), fmt.Sprintf("tenant-%d", namespaces.Add(1)))
	require.NoError(t, err)
	require.NoError(t, cluster.Offer(t.Context(), tenant.Namespace, fixture.Case{}.Profile(t)))
	proxy, err := faults.Start(cluster.Config)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	tenant.Kubeconfig, err = proxy.Reroute(tenant.Kubeconfig)
	require.NoError(t, err)
	return (&rig{T: t, proxy: proxy, tenant: tenant}).asOwner(fixture.Owner)
}

// asOwner returns a rig in the same namespace, with a controller that remembers nothing.
func (r *rig) asOwner(owner v1alpha1.Owner) *rig {
	scope, err := providercluster.NewClients(naming.CSIDriverProgram).Scope(r.Context(), r.tenant.SecretData(), owner, v1alpha1.Location{})
	require.NoError(r, err)
	server, err := controller.New(r.Context(), scope, cloudconfig.Config{
		StorageClasses: map[string][]string{shared: nil, local: nil}, BoundClasses: map[string]v1alpha1.VolumeScope{local: v1alpha1.VolumeScopeZone},
	})
	require.NoError(r, err)
	return &rig{T: r.T, server: server, proxy: r.proxy, tenant: r.tenant, owner: owner}
}

// impatient makes calls give up soon, until restore is called.
func (r *rig) impatient() (restore func()) {
	before := r.server.Patience
	r.server.Patience = 2 * time.Second
	return func() { r.server.Patience = before }
}

func (r *rig) addVMs(names ...string) {
	r.addVMsIn("north-a", names...)
}

// addVMsIn has the machine driver make them.
func (r *rig) addVMsIn(zone string, names ...string) {
	spec := fixture.Case{
		Pool: "zones: [" + zone + "]", ProfileSpec: "regions: [{name: north, zones: [{name: " + zone + "}]}]", Worker: "disablePreAllocatedDataVolumes: true",
	}.Zone(r).Spec
	spec.Owner = r.owner
	class := &machinev1alpha1.MachineClass{}
	var err error
	class.ProviderSpec.Raw, err = json.Marshal(spec)
	require.NoError(r, err)
	secret := &corev1.Secret{Data: r.tenant.SecretData()}
	secret.Data[naming.ClassUserDataKey] = []byte("#!/bin/sh\n")
	driver := machinedriver.New(providercluster.NewClients("test"), fake.NewFakeClient())
	for _, name := range names {
		_, err := driver.CreateMachine(r.Context(), &mcmdriver.CreateMachineRequest{
			Machine: &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Name: name}}, MachineClass: class, Secret: secret,
		})
		require.NoError(r, err)
	}
	for _, name := range names {
		r.eventually(func(t require.TestingT) {
			require.True(t, get[kubevirtv1.VirtualMachineInstance](t, r, name).IsRunning())
		})
	}
}

func get[T any, P interface {
	*T
	client.Object
}](t require.TestingT, r *rig, name string) P {
	object := P(new(T))
	require.NoError(t, cluster.Get(context.Background(), client.ObjectKey{Namespace: r.tenant.Namespace, Name: name}, object))
	return object
}

func volumeRequest(name, class string) *csi.CreateVolumeRequest {
	return &csi.CreateVolumeRequest{
		Name: name, CapacityRange: &csi.CapacityRange{RequiredBytes: gibibyte}, VolumeCapabilities: []*csi.VolumeCapability{fixture.OneWriter()},
		Parameters: map[string]string{naming.CSIClassParameter: class},
	}
}

func (r *rig) create(request *csi.CreateVolumeRequest) error {
	_, err := r.server.CreateVolume(r.Context(), request)
	return err
}

func (r *rig) delete(name string) error {
	_, err := r.server.DeleteVolume(r.Context(), &csi.DeleteVolumeRequest{VolumeId: name})
	return err
}

func (r *rig) attach(name, vm string) error {
	return r.attachAs(name, vm, fixture.OneWriter())
}

// attachAs waits until the controller's cache has the running VM, as the sidecar does by calling again.
func (r *rig) attachAs(name, vm string, capability *csi.VolumeCapability) (err error) {
	r.eventually(func(t require.TestingT) {
		_, err = r.server.ControllerPublishVolume(r.Context(),
			&csi.ControllerPublishVolumeRequest{VolumeId: name, NodeId: r.tenant.Namespace + "/" + vm, VolumeCapability: capability})
		require.NotContains(t, fmt.Sprint(err), "is not known to be running")
	})
	return err
}

func (r *rig) detach(name, vm string) error {
	_, err := r.server.ControllerUnpublishVolume(r.Context(), &csi.ControllerUnpublishVolumeRequest{VolumeId: name, NodeId: r.tenant.Namespace + "/" + vm})
	return err
}

// phases returns those of a VM's hot-plugged disks.
func (r *rig) phases(t require.TestingT, vm string) map[string]kubevirtv1.VolumePhase {
	phases := map[string]kubevirtv1.VolumePhase{}
	for _, volume := range get[kubevirtv1.VirtualMachineInstance](t, r, vm).Status.VolumeStatus {
		phases[volume.Name] = volume.Phase
	}
	return phases
}

func (r *rig) requireCode(err error, code codes.Code, message string) {
	r.Helper()
	require.Equal(r, code.String(), status.Code(err).String(), err)
	require.ErrorContains(r, err, message)
}

func (r *rig) eventually(check func(require.TestingT)) {
	r.Helper()
	require.EventuallyWithT(r, func(t *assert.CollectT) { check(t) }, 4*time.Minute, 200*time.Millisecond)
}
