package healthcheck

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
)

// bootTime is how long a running VM may be without an address: its guest must boot, and start its agent.
const bootTime = 5 * time.Minute

// addressCheck finds VMs that Gardener's VPN cannot reach. Their nodes can look healthy while logs and exec fail.
type addressCheck struct {
	actuation.Access
}

func (*addressCheck) SetLoggerSuffix(string, string) {}

func (c *addressCheck) Check(ctx context.Context, key types.NamespacedName) (*healthcheck.SingleCheckResult, error) {
	worker := &extensionsv1alpha1.Worker{}
	if err := c.SeedClient.Get(ctx, key, worker); err != nil {
		return nil, err
	}
	cluster, err := extensionscontroller.GetCluster(ctx, c.SeedClient, key.Namespace)
	if err != nil {
		return nil, err
	}
	nodeRange, err := netip.ParsePrefix(
		ptr.Deref(ptr.Deref(cluster.Shoot.Spec.Networking, gardencorev1beta1.Networking{}).Nodes, ""))
	if err != nil {
		return nil, fmt.Errorf("spec.networking.nodes: %w", err)
	}

	var instances kubevirtv1.VirtualMachineInstanceList
	scope, err := c.Scope(ctx, worker.Spec.SecretRef, cluster)
	if err == nil {
		err = scope.List(ctx, &instances, map[string]string{naming.LabelCCMRole: naming.CCMRoleWorker})
	}
	if err != nil {
		return nil, err
	}

	var problems []string
	for i := range instances.Items {
		if problem := addressProblem(&instances.Items[i], nodeRange); problem != "" {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 {
		return &healthcheck.SingleCheckResult{Status: gardencorev1beta1.ConditionTrue}, nil
	}
	return &healthcheck.SingleCheckResult{
		Status: gardencorev1beta1.ConditionFalse,
		Detail: fmt.Sprintf("%d of %d VMs are out of the VPN's reach: %s", len(problems), len(instances.Items), problems[0]),
		Codes:  []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem},
	}, nil
}

func addressProblem(instance *kubevirtv1.VirtualMachineInstance, nodeRange netip.Prefix) string {
	addresses := vmstatus.NodeAddresses(instance)
	switch {
	case !instance.IsRunning() || instance.DeletionTimestamp != nil || slices.ContainsFunc(addresses, nodeRange.Contains):
		return ""
	case slices.ContainsFunc(addresses, func(address netip.Addr) bool { return address.Is4() == nodeRange.Addr().Is4() }):
		return fmt.Sprintf("VM %s has the address %s, outside spec.networking.nodes (%s); make that range cover the node network",
			instance.Name, addresses[0], nodeRange)
	}
	for _, transition := range instance.Status.PhaseTransitionTimestamps {
		if transition.Phase == kubevirtv1.Running && time.Since(transition.PhaseTransitionTimestamp.Time) < bootTime {
			return ""
		}
	}
	return fmt.Sprintf(
		"VM %s has no address on the node network; check the network's DHCP, and that the image runs the QEMU guest agent",
		instance.Name)
}
