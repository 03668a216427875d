package conformance

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

func drain(s step) {
	s.needsEviction()
	require.NoError(s, s.setHostMaintenance(v1alpha1.Replace))
	before := s.awaitNode()
	s.evict(before)
	s.awaitNode(func(t require.TestingT, n *node) { require.NotEqual(t, before.Name, n.Name) })
	require.True(s, apierrors.IsNotFound(land.External.Get(s.Context(), inProvider(before.Name), &kubevirtv1.VirtualMachine{})))
}

func migrate(s step) {
	s.needsEviction()
	s.needs(authorizationv1.ResourceAttributes{
		Verb: "create", Group: kubevirtv1.GroupVersion.Group, Resource: "virtualmachineinstancemigrations",
	}, "optional-grants.yaml")
	if err := s.setHostMaintenance(v1alpha1.Migrate); err != nil {
		s.skip("such a pool cannot migrate; pass a SHOOT that can: %v", err)
	}
	before := s.awaitNode()
	for _, condition := range before.instance.Status.Conditions {
		if condition.Type == kubevirtv1.VirtualMachineInstanceIsMigratable && condition.Status != corev1.ConditionTrue {
			s.skip("KubeVirt cannot migrate the VM: %s", condition.Message)
		}
	}

	s.evict(before)
	var noHost string
	s.eventually(func(t require.TestingT) {
		for _, pod := range s.launchers(t, before) {
			for _, condition := range pod.Status.Conditions {
				if condition.Reason == corev1.PodReasonUnschedulable && time.Since(pod.CreationTimestamp.Time) > time.Minute {
					noHost = condition.Message
					return
				}
			}
		}
		var instance kubevirtv1.VirtualMachineInstance
		if err := land.External.Get(s.Context(), inProvider(before.Name), &instance); !apierrors.IsNotFound(err) {
			require.NoError(t, err)
			require.NotEqual(t, before.instance.Status.NodeName, instance.Status.NodeName)
		}
	})
	if noHost != "" {
		s.skip("no second host takes the VM: %s", noHost)
	}
	after := s.awaitNode()
	require.Equal(s, before.instance.UID, after.instance.UID, "the migration has failed, and the node was replaced")
	require.Equal(s, before.address(), after.address())
}

func (s step) needsEviction() {
	s.Helper()
	s.needs(authorizationv1.ResourceAttributes{Verb: "create", Resource: "pods", Subresource: "eviction"}, "conformance-grant.yaml")
}

// setHostMaintenance returns admission's refusal, if any.
func (s step) setHostMaintenance(policy v1alpha1.HostMaintenance) error {
	changed := shoot.DeepCopy()
	pool := &changed.Spec.Provider.Workers[0]
	config := local.ProviderConfig[v1alpha1.WorkerConfig](pool.ProviderConfig)
	config.TypeMeta, config.HostMaintenance = v1alpha1.TypeMetaFor("WorkerConfig"), policy
	raw, err := json.Marshal(config)
	require.NoError(s, err)
	pool.ProviderConfig = &runtime.RawExtension{Raw: raw}
	if err := land.Garden.Patch(s.Context(), changed, client.MergeFrom(shoot)); err != nil {
		return err
	}
	s.awaitReconciled()
	return nil
}

// evict does to the node's pod, and to nothing else, what a drain of its host would.
func (s step) evict(n *node) {
	pods := s.launchers(s, n)
	index := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	require.GreaterOrEqual(s, index, 0, "the VM has no running pod")
	err := land.External.SubResource("eviction").Create(s.Context(), &pods[index], &policyv1.Eviction{})
	require.True(s, apierrors.IsTooManyRequests(err), "KubeVirt must leave the VM to the driver, but the eviction gave: %v", err)
}

func (s step) launchers(t require.TestingT, n *node) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, land.External.List(s.Context(), &pods, client.InNamespace(land.External.Namespace),
		client.MatchingLabels{kubevirtv1.AppLabel: "virt-launcher", kubevirtv1.CreatedByLabel: string(n.instance.UID)}))
	return pods.Items
}
