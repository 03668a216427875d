package shootnodes

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

const heartbeatInterval = 10 * time.Second

// Kubelets makes a Node of each simulated guest whose bootstrap token works, and reports its pods as running.
type Kubelets struct {
	Provider *kubevirtcluster.Cluster
	// kubelets maps the UID of each instance that has registered to its kubelet.
	kubelets sync.Map
}

type kubelet struct {
	lastHeartbeat time.Time
	// lastPod holds the last address given from each of the Node's ranges.
	lastPod []netip.Addr
}

// Tend does for each of the shoot's running guests what is due.
func (k *Kubelets) Tend(ctx context.Context, shoot *gardencorev1beta1.Shoot, cluster Connection) error {
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := k.Provider.List(ctx, &instances, client.MatchingLabels(naming.OwnerLabels(naming.OwnerOf(shoot)))); err != nil {
		return err
	}
	var errs []error
	for _, instance := range instances.Items {
		if request, isUp := k.Provider.JoinRequest(instance.UID); isUp && instance.IsRunning() {
			errs = append(errs, k.tendGuest(ctx, cluster, &instance, request))
		}
	}
	return errors.Join(errs...)
}

func (k *Kubelets) tendGuest(
	ctx context.Context, cluster Connection, instance *kubevirtv1.VirtualMachineInstance, request simulated.JoinRequest,
) error {
	node := &corev1.Node{}
	err := cluster.Get(ctx, client.ObjectKey{Name: instance.Spec.Hostname}, node)
	if _, hasRegistered := k.kubelets.Load(instance.UID); apierrors.IsNotFound(err) && !hasRegistered {
		return register(ctx, cluster, instance, request)
	} else if err != nil {
		return client.IgnoreNotFound(err) // a kubelet registers only at its start
	}
	known, _ := k.kubelets.LoadOrStore(instance.UID, &kubelet{})
	state := known.(*kubelet)
	if time.Since(state.lastHeartbeat) > heartbeatInterval {
		if err := sendHeartbeats(ctx, cluster, node); err != nil {
			return err
		}
		state.lastHeartbeat = time.Now()
	}
	return errors.Join(reportAppliedConfig(ctx, cluster, node, request.Target), state.runPods(ctx, cluster, node))
}

func configSecret(ctx context.Context, cluster Connection, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, cluster.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}, secret)
}

var nodeLabel = regexp.MustCompile(`--node-labels=([^=\s]+)=(\S*)`)

// register creates the Node as the kubelet's unit in the OperatingSystemConfig has it done.
func register(ctx context.Context, cluster Connection, instance *kubevirtv1.VirtualMachineInstance, request simulated.JoinRequest) error {
	bootstrap := rest.AnonymousClientConfig(cluster.Config)
	bootstrap.BearerToken = request.Token
	asGuest, err := client.New(bootstrap, client.Options{Mapper: cluster.RESTMapper()})
	if err != nil {
		return err
	}
	if err := asGuest.Create(ctx, &authenticationv1.SelfSubjectReview{}); err != nil {
		return fmt.Errorf("the bootstrap token of %s: %w", instance.Name, err)
	}
	var config extensionsv1alpha1.OperatingSystemConfig
	secret, err := configSecret(ctx, cluster, request.Target)
	if err := errors.Join(err, yaml.Unmarshal(secret.Data[nodeagentv1alpha1.DataKeyOperatingSystemConfig], &config)); err != nil {
		return err
	}
	index := slices.IndexFunc(config.Spec.Units, func(unit extensionsv1alpha1.Unit) bool {
		return unit.Name == v1beta1constants.OperatingSystemConfigUnitNameKubeletService
	})
	node, unit := simulated.Node(instance), *config.Spec.Units[index].Content
	if !strings.Contains(unit, "--cloud-provider=external") {
		node.Spec.Taints = nil
	}
	node.Spec.Taints = append(node.Spec.Taints,
		corev1.Taint{Key: v1beta1constants.TaintNodeCriticalComponentsNotReady, Effect: corev1.TaintEffectNoSchedule})
	for _, match := range nodeLabel.FindAllStringSubmatch(unit, -1) {
		node.Labels[match[1]] = match[2]
	}
	node.Labels[corev1.LabelOSStable] = "linux"
	node.Status.Allocatable, node.Status.Conditions = node.Status.Capacity, healthy()
	node.Status.NodeInfo.KubeletVersion = "v" + node.Labels[v1beta1constants.LabelWorkerKubernetesVersion]
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = 10250
	return cluster.Create(ctx, node)
}

func healthy() []corev1.NodeCondition {
	conditions := simulated.ReadyCondition(corev1.ConditionTrue)
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		absent := conditions[0]
		absent.Type, absent.Status = pressure, corev1.ConditionFalse
		conditions = append(conditions, absent)
	}
	return conditions
}

func ownedBy(node *corev1.Node) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
}

// sendHeartbeats renews the Leases of the kubelet and of gardener-node-agent.
func sendHeartbeats(ctx context.Context, cluster Connection, node *corev1.Node) error {
	for namespace, name := range map[string]string{
		corev1.NamespaceNodeLease: node.Name, metav1.NamespaceSystem: gardenerutils.NodeAgentLeaseName(node.Name),
	} {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		if _, err := controllerutil.CreateOrUpdate(ctx, cluster, lease, func() error {
			lease.OwnerReferences = ownedBy(node)
			lease.Spec = coordinationv1.LeaseSpec{
				HolderIdentity: &node.Name, LeaseDurationSeconds: new(int32(40)), RenewTime: new(metav1.NowMicro()),
			}
			return nil
		}); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	}) {
		return nil
	}
	patch := client.StrategicMergeFrom(node.DeepCopy())
	node.Status.Conditions = healthy()
	return cluster.Status().Patch(ctx, node, patch)
}

func reportAppliedConfig(ctx context.Context, cluster Connection, node *corev1.Node, secretName string) error {
	const applied = nodeagentv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig
	secret, err := configSecret(ctx, cluster, secretName)
	checksum := secret.Annotations[nodeagentv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig]
	if err != nil || node.Annotations[applied] == checksum {
		return client.IgnoreNotFound(err) // it goes when the pool rolls
	}
	patch := client.MergeFrom(node.DeepCopy())
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, applied, checksum)
	return cluster.Patch(ctx, node, patch)
}

// runPods waits for the address that the cloud controller gives the Node.
func (k *kubelet) runPods(ctx context.Context, cluster Connection, node *corev1.Node) error {
	index := slices.IndexFunc(node.Status.Addresses, func(address corev1.NodeAddress) bool { return address.Type == corev1.NodeInternalIP })
	if index < 0 || node.Spec.PodCIDR == "" {
		return nil
	}
	for _, share := range node.Spec.PodCIDRs[len(k.lastPod):] {
		k.lastPod = append(k.lastPod, netip.MustParsePrefix(share).Addr())
	}
	var pods corev1.PodList
	errs := []error{cluster.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node.Name})}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			errs = append(errs, client.IgnoreNotFound(cluster.Delete(ctx, &pod, client.GracePeriodSeconds(0))))
			continue
		}
		state := simulated.PodState{Host: netip.MustParseAddr(node.Status.Addresses[index].Address), Ready: true}
		switch {
		case pod.Spec.HostNetwork:
			state.Address = state.Host
		case pod.Status.PodIP != "":
			state.Address = netip.MustParseAddr(pod.Status.PodIP)
		default:
			for i, last := range k.lastPod {
				k.lastPod[i] = last.Next()
			}
			if state.Address = k.lastPod[0]; len(k.lastPod) > 1 {
				state.Second = k.lastPod[1]
			}
		}
		if pod.Status.Phase == corev1.PodPending {
			errs = append(errs, registerCSIDrivers(ctx, cluster, node, &pod))
		}
		errs = append(errs, state.Report(ctx, cluster, &pod))
	}
	return errors.Join(errs...)
}

// registerCSIDrivers does for a node plugin's pod what its registrar would.
func registerCSIDrivers(ctx context.Context, cluster Connection, node *corev1.Node, pod *corev1.Pod) error {
	csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node.Name, OwnerReferences: ownedBy(node)}}
	for key, driver := range pod.Annotations {
		if strings.HasPrefix(key, v1beta1constants.AnnotationPrefixWaitForCSINode) {
			csiNode.Spec.Drivers = append(csiNode.Spec.Drivers, storagev1.CSINodeDriver{Name: driver, NodeID: node.Name})
		}
	}
	if len(csiNode.Spec.Drivers) == 0 {
		return nil
	}
	return client.IgnoreAlreadyExists(cluster.Create(ctx, csiNode))
}
