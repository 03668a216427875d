package gardener

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// exampleNodes is the number of nodes in example/shoot.yaml: two in the pool main, which migrates, and two in database.
const exampleNodes = 4

// life is the example shoot, with a load balancer.
type life struct {
	*testShoot
	vms          map[string]types.UID
	loadBalancer corev1.Service
}

func TestAShootsLife(t *testing.T) {
	needsSimulatedGuests(t)
	l := &life{testShoot: fromExample(t, "", "demo")}
	for _, stage := range []struct {
		name   string
		run    func(*testing.T)
		isSlow bool
	}{
		{"create", l.comeUp, false},
		{"an edit of the offered network", l.editNetwork, false},
		{"rollout", l.roll, true},
		{"host drain", l.drainHost, true},
		{"hibernate and wake", l.hibernate, true},
		{"CA rotation", l.rotateCAs, true},
		{"move to a second seed", l.move, true},
		{"delete", l.delete, false},
	} {
		if (!stage.isSlow || !testing.Short()) && !t.Run(stage.name, stage.run) {
			return
		}
	}
	requireNoDenials(t)
}

func (l *life) comeUp(t *testing.T) {
	l.shoot.Spec.Networking.Nodes = nil
	l.create(t)
	require.Equal(t, "10.20.0.0/24", *l.shoot.Spec.Networking.Nodes, "the offered network's subnet")
	l.vms = l.awaitNodes(t, exampleNodes)

	autoscaler := &appsv1.Deployment{}
	require.NoError(t, land.Gardener.Seed.Get(t.Context(),
		client.ObjectKey{Namespace: l.shoot.Status.TechnicalID, Name: v1beta1constants.DeploymentNameClusterAutoscaler}, autoscaler))
	require.Contains(t, autoscaler.Spec.Template.Spec.Containers[0].Command,
		"--balancing-ignore-label=kubevirt.provider.extensions.gardener.cloud/host")

	service, cluster := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "web"}}, l.cluster(t)
	service.Spec = fixture.Patch(t, service.Spec, "type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]")
	require.NoError(t, cluster.Create(t.Context(), service))
	eventually(t, func(t require.TestingT) {
		require.NoError(t, cluster.Get(context.Background(), client.ObjectKeyFromObject(service), service))
		require.NotEmpty(t, service.Status.LoadBalancer.Ingress)
	})
	l.loadBalancer = l.providerService(t)
	require.NoError(t, land.AwaitHealthy(t.Context(), l.shoot))
}

func (l *life) providerService(t *testing.T) corev1.Service {
	var services corev1.ServiceList
	require.NoError(t, land.Provider.List(t.Context(), &services, l.ownerLabels()))
	require.Len(t, services.Items, 1)
	return services.Items[0]
}

func (l *life) requireSameLoadBalancer(t *testing.T) {
	now := l.providerService(t)
	require.Equal(t, l.loadBalancer.UID, now.UID)
	require.Equal(t, l.loadBalancer.Status, now.Status)
}

// awaitReplaced waits for all nodes, and requires that those of the given pools are new, and no others.
func (l *life) awaitReplaced(t *testing.T, pools ...string) {
	t.Helper()
	before := l.vms
	l.vms = l.awaitNodes(t, exampleNodes)
	for name, uid := range before {
		isReplaced := slices.ContainsFunc(pools, func(pool string) bool { return strings.Contains(name, "-"+pool+"-") })
		require.Equal(t, isReplaced, l.vms[name] != uid, name)
	}
}

func (l *life) editNetwork(t *testing.T) {
	const claimNamespace = "new-ipam"
	require.NoError(t, land.Provider.GrantClaims(t.Context(), l.shoot.Name, claimNamespace))
	before, config := l.profile.DeepCopy(), l.profile.Spec.ProviderConfig
	config.Raw = bytes.Replace(config.Raw, []byte(`"ipam"`), []byte(`"`+claimNamespace+`"`), 1)
	*config = fixture.Patch(t, *config, "egressCIDRs: [192.0.2.0/28]")
	require.NoError(t, land.Garden.Patch(t.Context(), l.profile, client.MergeFrom(before)))

	l.operate(t, v1beta1constants.GardenerOperationReconcile)
	require.Equal(t, []string{"192.0.2.0/28"}, l.shoot.Status.Networking.EgressCIDRs)
	eventually(t, func(t require.TestingT) {
		var claims coordinationv1.LeaseList
		require.NoError(t, land.Provider.List(context.Background(), &claims, client.InNamespace(claimNamespace)))
		require.Len(t, claims.Items, exampleNodes)
	})
	l.awaitReplaced(t)
}

func (l *life) roll(t *testing.T) {
	before := l.shoot.DeepCopy()
	l.shoot.Spec.Provider.Workers[0].Machine.Image.Version = new("24.4.1")
	require.NoError(t, land.Garden.Patch(t.Context(), l.shoot, client.MergeFrom(before)))
	l.await(t)
	l.awaitReplaced(t, "main")
}

// drainHost empties the hosts of one zone's two nodes, one after the other.
func (l *life) drainHost(t *testing.T) {
	for _, pool := range []string{"main", "database"} {
		instances := l.instances(t)
		names := slices.Sorted(maps.Keys(instances))
		name := names[slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "-"+pool+"-z1-") })]
		host := instances[name].Status.NodeName
		// Another test's shoot may be on the host too.
		_, err := land.Provider.Kubectl(t.Context(), nil, "drain", host, "--timeout", patience.String(),
			"--pod-selector", naming.LabelCluster+"="+l.shoot.Status.TechnicalID)
		require.NoError(t, err)
		l.vms = l.awaitNodes(t, exampleNodes)
		require.Equal(t, pool == "main", l.vms[name] == instances[name].UID, "only the pool main migrates")
		for _, instance := range l.instances(t) {
			require.NotEqual(t, host, instance.Status.NodeName)
		}
		_, err = land.Provider.Kubectl(t.Context(), nil, "uncordon", host)
		require.NoError(t, err)
	}
}

func (l *life) hibernate(t *testing.T) {
	l.change(t, "spec: {hibernation: {enabled: true}}")
	require.Empty(t, l.instances(t))
	l.change(t, "spec: {hibernation: {enabled: false}}")
	l.awaitReplaced(t, "main", "database")
	l.requireSameLoadBalancer(t)
}

func (l *life) rotateCAs(t *testing.T) {
	l.operate(t, v1beta1constants.OperationRotateCAStart)
	l.awaitReplaced(t, "main", "database")
	l.operate(t, v1beta1constants.OperationRotateCAComplete)
	require.Equal(t, gardencorev1beta1.RotationCompleted, l.shoot.Status.Credentials.Rotation.CertificateAuthorities.Phase)
	l.awaitReplaced(t)
}

func (l *life) move(t *testing.T) {
	second, err := land.Gardener.StartSeed(t.Context(), "second")
	require.NoError(t, err)
	require.NoError(t, land.Gardener.AwaitSeed(t.Context(), second))
	require.NoError(t, land.Garden.SubResource("binding").Patch(t.Context(), l.shoot,
		client.RawPatch(types.MergePatchType, []byte(`{"spec": {"seedName": "second"}}`))))
	eventually(t, func(t require.TestingT) {
		shoot := &gardencorev1beta1.Shoot{}
		require.NoError(t, land.Garden.Get(context.Background(), client.ObjectKeyFromObject(l.shoot), shoot))
		last := shoot.Status.LastOperation
		require.True(t, last.Type == gardencorev1beta1.LastOperationTypeRestore && last.State == gardencorev1beta1.LastOperationStateSucceeded, last)
	})
	l.awaitReplaced(t)
	l.requireSameLoadBalancer(t)

	var here, there machinev1alpha1.MachineList
	inNamespace := client.InNamespace(l.shoot.Status.TechnicalID)
	require.NoError(t, errors.Join(land.Gardener.Seed.List(t.Context(), &here, inNamespace), second.List(t.Context(), &there, inNamespace)))
	require.Equal(t, []int{0, exampleNodes}, []int{len(here.Items), len(there.Items)})
	require.NoError(t, land.AwaitHealthy(t.Context(), l.shoot))
}

func TestARealGuestRunsAPod(t *testing.T) {
	if !*realGuests {
		t.Skip("it needs -guests")
	}
	s := fromExample(t, "guests", "guests")
	s.create(t)
	require.NoError(t, land.RunPod(t.Context(), s.shoot, "hello"))
	var nodes corev1.NodeList
	require.NoError(t, s.cluster(t).List(t.Context(), &nodes))
	require.Len(t, nodes.Items, 1)
	require.Contains(t, nodes.Items[0].Status.NodeInfo.OSImage, "Debian")
	// Gardener would give it five minutes, and busybox takes them all.
	require.NoError(t, s.cluster(t).Delete(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "hello"}}))
	s.delete(t)
	requireNoDenials(t)
}
