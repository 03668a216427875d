package node

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// claimRecovery is how soon the driver restores a claim that somebody has deleted.
const claimRecovery = 30 * time.Second

// claims remembers the shoot's static addresses. The Role does not allow a watch of them, and none is needed: a VM's
// claim is older than the VM, and never changes.
type claims struct {
	mutex     sync.Mutex
	addresses providercluster.StaticAddresses
	// listedFor holds the instances that were known when the claims were listed.
	listedFor sets.Set[types.UID]
	listedAt  time.Time
}

// addressesOf asks the provider cluster only for a new instance off the pod network, or for one without any address.
func (c *claims) addressesOf(
	ctx context.Context, mgr *cloudmanager.Manager, instance *kubevirtv1.VirtualMachineInstance,
) ([]netip.Addr, error) {
	if vmstatus.NodeNetworkName(instance) == "" {
		return vmstatus.NodeAddresses(instance), nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	known := c.addresses.OnNodeNetwork(instance)
	if c.listedFor.Has(instance.UID) && (len(known) > 0 || time.Since(c.listedAt) < claimRecovery) {
		return known, nil
	}
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := mgr.ProviderCache.List(ctx, &instances); err != nil {
		return nil, err
	}
	addresses, err := mgr.Provider.StaticAddresses(ctx)
	if err != nil {
		return nil, err
	}
	c.addresses, c.listedFor, c.listedAt = addresses, sets.New[types.UID](), time.Now()
	for i := range instances.Items {
		c.listedFor.Insert(instances.Items[i].UID)
	}
	return c.addresses.OnNodeNetwork(instance), nil
}
