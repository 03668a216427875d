package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
)

// registerPlugins does what the kubelets do once the node plugin runs.
func (s *testShoot) registerPlugins(nodes []corev1.Node) {
	for _, node := range nodes {
		require.NoError(s, s.plane().Shoot.Create(s.Context(), fixture.Patch(s, &storagev1.CSINode{}, fmt.Sprintf(
			"metadata: {name: %[1]s}, spec: {drivers: [{name: %[3]s, nodeID: %[2]s/%[1]s, topologyKeys: [%[4]s]}]}",
			node.Name, s.tenant.Namespace, naming.CSIDriverName, corev1.LabelTopologyZone))))
	}
}

// forbidSecondVMs fails the test if a disk is ever in two instances. It returns how often it has seen one arrive.
func (s *testShoot) forbidSecondVMs() *atomic.Int32 {
	api, err := client.NewWithWatch(land.Provider.Config, client.Options{Scheme: land.Provider.Scheme()})
	require.NoError(s, err)
	ctx, stop := context.WithCancel(s.Context())
	events, err := api.Watch(ctx, &kubevirtv1.VirtualMachineInstanceList{}, client.InNamespace(s.tenant.Namespace), &client.ListOptions{
		Raw: &metav1.ListOptions{ResourceVersion: list[kubevirtv1.VirtualMachineInstanceList](s, api, s.owned()).ResourceVersion},
	})
	require.NoError(s, err)
	var arrivals atomic.Int32
	done := make(chan struct{})
	s.Cleanup(func() { stop(); <-done })
	go func() {
		defer close(done)
		disksOf := map[string][]string{}
		for event := range events.ResultChan() {
			instance, isInstance := event.Object.(*kubevirtv1.VirtualMachineInstance)
			if !isInstance {
				assert.Error(s, ctx.Err(), "the watch has failed: %v", event.Object)
				continue
			}
			before := disksOf[instance.Name]
			delete(disksOf, instance.Name)
			if event.Type == watch.Deleted {
				continue
			}
			var disks []string
			for _, volume := range instance.Status.VolumeStatus {
				disks = append(disks, volume.Name)
				if !slices.Contains(before, volume.Name) {
					arrivals.Add(1)
				}
				for other, held := range disksOf {
					if slices.Contains(held, volume.Name) {
						s.Errorf("%s is in %s and in %s", volume.Name, other, instance.Name)
					}
				}
			}
			disksOf[instance.Name] = disks
		}
		assert.Error(s, ctx.Err(), "the watch of the instances has ended early")
	}()
	return &arrivals
}

// The test writes the VolumeAttachments, and asks for a volume's next node before its last has let go, as Kubernetes does
// after a forced detach.
func TestManyVolumesLiveThroughFaults(t *testing.T) {
	isSlow(t)
	t.Parallel()
	const volumes, nodeCount, keptOneIn = 200, 20, 10
	s, proxy := newShootBehindProxy(t, "many-volumes")
	s.reconcile(fixture.Case{Pool: fmt.Sprintf("minimum: %[1]d, maximum: %[1]d", nodeCount)})
	nodes, shoot, ctx := s.awaitNodes(nodeCount), s.plane().Shoot, t.Context()
	s.registerPlugins(nodes)
	s.run("kube-controller-manager", "--kube-api-qps=100", "--controllers="+strings.Join(
		slices.DeleteFunc(slices.Clone(gardenlet.VolumeControllers), func(name string) bool { return strings.Contains(name, "attach") }), ","))
	require.NoError(t, s.plane().StartCSI(ctx, s.technicalID()))
	driver, arrivals := s.plane().CSI.Driver, s.forbidSecondVMs()
	proxy.Set(randomFaults(rand.New(rand.NewPCG(1, 1))))
	// Each phase has a kill in its midst.
	killAmid := func(progress func(require.TestingT) int) {
		t.Helper()
		eventually(t, func(t require.TestingT) { require.GreaterOrEqual(t, progress(t), volumes/4) })
		driver.Crash()
		require.EventuallyWithT(t, func(t *assert.CollectT) { require.Equal(t, volumes, progress(t)) }, 2*patience, 5*time.Second)
	}
	persistentVolumes := func(t require.TestingT) []corev1.PersistentVolume {
		return list[corev1.PersistentVolumeList](t, shoot).Items
	}
	attachments := func(t require.TestingT) []storagev1.VolumeAttachment {
		return list[storagev1.VolumeAttachmentList](t, shoot).Items
	}

	for i := range volumes {
		s.claim(fmt.Sprint("data-", i), "standard")
	}
	killAmid(func(t require.TestingT) int { return len(persistentVolumes(t)) })
	made := persistentVolumes(t)
	var kept []string
	for i := 0; i < volumes; i += keptOneIn {
		kept = append(kept, made[i].Name)
		patch(t, shoot, &made[i], "spec: {persistentVolumeReclaimPolicy: Retain}")
	}

	for round := range 2 {
		earlier, suffix := attachments(t), fmt.Sprint("-", round)
		for i, volume := range made {
			require.NoError(t, shoot.Create(ctx, fixture.Patch(t, &storagev1.VolumeAttachment{}, fmt.Sprintf(
				"metadata: {name: %[1]s%[2]s}, spec: {attacher: %[3]s, nodeName: %[4]s, source: {persistentVolumeName: %[1]s}}",
				volume.Name, suffix, naming.CSIDriverName, nodes[(i+7*round)%nodeCount].Name))))
		}
		for _, attachment := range earlier {
			require.NoError(t, shoot.Delete(ctx, &attachment))
		}
		killAmid(func(t require.TestingT) int {
			return count(attachments(t), func(a storagev1.VolumeAttachment) bool { return a.Status.Attached && strings.HasSuffix(a.Name, suffix) })
		})
		eventually(t, func(t require.TestingT) { require.GreaterOrEqual(t, int(arrivals.Load()), (1+round)*volumes) })
	}

	require.NoError(t, shoot.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{}, client.InNamespace("default")))
	require.NoError(t, shoot.DeleteAllOf(ctx, &storagev1.VolumeAttachment{}))
	killAmid(func(t require.TestingT) int {
		return volumes + len(kept) - len(persistentVolumes(t)) - len(attachments(t))
	})
	proxy.Set(func(*http.Request) faults.Fault { return faults.None })
	require.Equal(t, 4, driver.Kills())
	eventually(t, func(t require.TestingT) {
		require.ElementsMatch(t, objectsOf(kept...), slices.DeleteFunc(s.inventory(), func(object string) bool { return !strings.Contains(object, " pvc-") }))
	})
	s.deleteKeeping(kept...)
}

func TestANewNodeGoesWhereItsShootsVolumeIs(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "host-volumes")
	host := s.addHost(0)
	c := s.privateHosts(fixture.Case{})
	c.ProfileConfig += ", volumeTypes: [{name: fast, scope: Host}]"
	s.reconcile(c)
	nodes := s.awaitNodes(1)
	volume := s.provision(s.claim("data", "fast"))
	s.attach(nodes[0].Name, "data")
	s.awaitAffinity(volume, naming.LabelHost, host)
	eventually(t, func(t require.TestingT) {
		require.Equal(t, host, providercluster.RecordOf(get[cdiv1beta1.DataVolume](t, land.Provider, s.name, "pvc-data")).Place(naming.LabelHost))
	})
	for number := range 5 {
		s.addHost(1 + number)
	}

	t.Log("a rollout starts the successor beside the node, although the pool spreads")
	before := s.vms()
	c.Worker = "devices: {rng: {}}"
	s.reconcile(c)
	s.awaitNodesBut(1, before)
	require.Equal(t, host, s.instances()[0].Status.NodeName)

	t.Log("a further node is not drawn there")
	s.scale("main-z1", 2)
	s.awaitNodes(2)
	require.Equal(t, 1, count(s.instances(), func(instance kubevirtv1.VirtualMachineInstance) bool { return instance.Status.NodeName == host }))
}
