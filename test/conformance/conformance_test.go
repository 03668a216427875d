package conformance

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

func TestConformance(t *testing.T) {
	if !runStep(t, "create", create) {
		return
	}
	runStep(t, "restart", restart)
	runStep(t, "volume", volume)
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
