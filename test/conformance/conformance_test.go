package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

func TestConformance(t *testing.T) {
	if !runStep(t, "create", create) {
		return
	}
	runStep(t, "restart", restart)
	runStep(t, "hot-plug", hotplug)
	runStep(t, "load balancer", loadBalancer)
	runStep(t, "drain", drain)
	runStep(t, "migrate", migrate)
	t.Run("stalls", stalls)
	runStep(t, "delete", remove)
}

func create(s step) {
	shoot = s.newShoot()
	// Gardener's admission reads the profile and the binding from caches.
	require.NoError(s, local.Await(s.Context(), 20*time.Second, func() error { return land.Garden.Create(s.Context(), shoot) }))
	s.awaitReconciled()
	n := s.awaitNode()
	require.Equal(s, n.Name, n.instance.Spec.Hostname)
}

func restart(s step) {
	before := s.awaitNode()
	require.NoError(s, land.External.Delete(s.Context(), &before.instance))
	after := s.awaitNode(func(t require.TestingT, n *node) { require.NotEqual(t, before.instance.UID, n.instance.UID) })
	require.Equal(s, before.machine.UID, after.machine.UID, "the Machine was replaced")
	require.Equal(s, before.UID, after.UID, "the Node was replaced")
}

// hotplug makes the requests that KubeVirt's CSI driver makes.
func hotplug(s step) {
	n, vm := s.awaitNode(), &kubevirtv1.VirtualMachine{}
	require.NoError(s, land.External.Get(s.Context(), inProvider(n.Name), vm))
	volume := &cdiv1beta1.DataVolume{ObjectMeta: ownedMeta("pvc-" + string(shoot.UID)), Spec: blankVolume(vm.Spec)}
	require.NoError(s, land.External.Create(s.Context(), volume))
	defer func() { assert.NoError(s, land.External.Delete(context.Background(), volume)) }()

	err := changeVolumes(s.Context(), n.Name, "addvolume", kubevirtv1.AddVolumeOptions{
		Name: volume.Name,
		Disk: &kubevirtv1.Disk{
			Serial: string(volume.UID), DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: kubevirtv1.DiskBusSCSI}},
		},
		VolumeSource: &kubevirtv1.HotplugVolumeSource{DataVolume: &kubevirtv1.DataVolumeSource{Name: volume.Name}},
	})
	if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "feature gate") {
		s.skip("%v", err)
	}
	require.NoError(s, err)
	awaitPhase := func(phase kubevirtv1.VolumePhase) {
		s.awaitNode(func(t require.TestingT, now *node) {
			var status kubevirtv1.VolumeStatus
			if index := slices.IndexFunc(now.instance.Status.VolumeStatus, func(candidate kubevirtv1.VolumeStatus) bool {
				return candidate.Name == volume.Name
			}); index >= 0 {
				status = now.instance.Status.VolumeStatus[index]
			}
			require.Equal(t, phase, status.Phase, status.Message)
			require.Equal(t, n.instance.UID, now.instance.UID, "the VM has restarted")
		})
	}
	awaitPhase(kubevirtv1.VolumeReady)
	require.NoError(s, changeVolumes(s.Context(), n.Name, "removevolume", kubevirtv1.RemoveVolumeOptions{Name: volume.Name}))
	awaitPhase("")
}

// blankVolume is in the storage class of a VM's root disk.
func blankVolume(vm kubevirtv1.VirtualMachineSpec) cdiv1beta1.DataVolumeSpec {
	storage := vm.DataVolumeTemplates[0].Spec.Storage.DeepCopy()
	storage.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("1Gi")
	return cdiv1beta1.DataVolumeSpec{Source: &cdiv1beta1.DataVolumeSource{Blank: &cdiv1beta1.DataVolumeBlankImage{}}, Storage: storage}
}

func changeVolumes(ctx context.Context, vm, subresource string, options any) error {
	body, encodeErr := json.Marshal(options)
	api, err := kubernetes.NewForConfig(land.External.Config)
	if err := errors.Join(encodeErr, err); err != nil {
		return err
	}
	return api.RESTClient().Put().AbsPath("apis", kubevirtv1.SubresourceGroupName, "v1").Namespace(land.External.Namespace).
		Resource("virtualmachines").Name(vm).SubResource(subresource).SetHeader("Content-Type", "application/json").
		Body(body).Do(ctx).Error()
}

// loadBalancer sends no traffic, as a simulated node serves none.
func loadBalancer(s step) {
	n := s.awaitNode()
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "conformance"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: []corev1.ServicePort{{Port: 80}}},
	}
	require.NoError(s, shootCluster().Create(s.Context(), service))
	var made corev1.ServiceList
	s.eventually(func(t require.TestingT) {
		require.NoError(t, land.External.List(s.Context(), &made, land.External.Owned(shoot)...))
		require.Len(t, made.Items, 1)
		var endpoints discoveryv1.EndpointSliceList
		require.NoError(t, land.External.List(s.Context(), &endpoints, client.InNamespace(land.External.Namespace),
			client.MatchingLabels{discoveryv1.LabelServiceName: made.Items[0].Name}))
		require.Len(t, endpoints.Items, 1)
		slice := endpoints.Items[0]
		require.Len(t, slice.Endpoints, 1)
		require.True(t, ptr.Deref(slice.Endpoints[0].Conditions.Ready, true))
		require.Equal(t, []string{n.address()}, slice.Endpoints[0].Addresses)
		require.Equal(t, service.Spec.Ports[0].NodePort, *slice.Ports[0].Port)
	})

	runStep(s.T, "load balancer: address", func(s step) {
		const wait = 2 * time.Minute
		given := &made.Items[0]
		if err := local.Await(s.Context(), wait, func() error {
			if err := land.External.Get(s.Context(), inProvider(given.Name), given); err != nil ||
				len(given.Status.LoadBalancer.Ingress) > 0 {
				return err
			}
			return errors.New("no address")
		}); err != nil {
			s.skip("nothing in the cluster has given the Service an address within %s", wait)
		}
		s.eventually(func(t require.TestingT) {
			require.NoError(t, shootCluster().Get(s.Context(), client.ObjectKeyFromObject(service), service))
			require.NotEmpty(t, service.Status.LoadBalancer.Ingress)
			require.Equal(t, given.Status.LoadBalancer.Ingress[0].IP, service.Status.LoadBalancer.Ingress[0].IP)
		})
	})

	require.NoError(s, shootCluster().Delete(s.Context(), service))
	s.eventually(func(t require.TestingT) {
		require.NoError(t, land.External.List(s.Context(), &made, land.External.Owned(shoot)...))
		require.Empty(t, made.Items)
	})
}

func remove(s step) {
	require.NoError(s, land.Garden.Delete(s.Context(), shoot))
	s.eventually(func(t require.TestingT) {
		going := &gardencorev1beta1.Shoot{}
		require.True(t, apierrors.IsNotFound(land.Garden.Get(s.Context(), client.ObjectKeyFromObject(shoot), going)),
			going.Status.LastOperation)
	})
	left, err := kubevirtcluster.Inventory(s.Context(), land.External, land.External.Owned(shoot)...)
	require.NoError(s, err)
	// A finished pod is the garbage collector's.
	require.Empty(s, slices.DeleteFunc(left, func(object string) bool { return strings.HasPrefix(object, "Pod ") }))
	s.eventually(func(t require.TestingT) {
		left, err := kubevirtcluster.Inventory(s.Context(), land.External, land.External.Owned(shoot)...)
		require.NoError(t, err)
		require.Empty(t, left)
	})
}
