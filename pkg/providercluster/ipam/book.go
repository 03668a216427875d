package ipam

import (
	"maps"
	"net/netip"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	netutils "k8s.io/utils/net"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Holder is whom an address is claimed for.
type Holder struct {
	v1alpha1.Owner
	Machine, Network string
	// IPv6 tells apart the two addresses that a machine can have on one network.
	IPv6 bool
}

// HolderOf reads the holder of an address claim.
func HolderOf(claim metav1.Object) Holder {
	annotations := claim.GetAnnotations()
	return Holder{
		naming.OwnerOfObject(claim), claim.GetLabels()[naming.LabelMachine], annotations[naming.AnnotationNetwork],
		netutils.IsIPv6String(annotations[naming.AnnotationAddress]),
	}
}

// Book remembers the namespace's claims, so that a claim usually costs one request and concurrent ones do not
// collide. It only proposes: creating the claim decides, so a stale book never gives an address twice.
type Book struct {
	mutex sync.Mutex
	// claimed is what the server is known to hold; nil until first loaded.
	claimed map[netip.Addr]Holder
	// proposed are being claimed, or their answer was lost. The next attempt of that holder takes the same one.
	proposed map[Holder]netip.Addr
}

// Propose returns the holder's address if it has one, else a free one, else the zero address.
func (b *Book) Propose(
	pool Pool, holder Holder, avoid sets.Set[netip.Addr], load func() (map[netip.Addr]Holder, error),
) (netip.Addr, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.proposed == nil {
		b.proposed = map[Holder]netip.Addr{}
	}
	address := b.pick(pool, holder, avoid)
	if !address.IsValid() {
		// Others may have released addresses since the book was loaded.
		if err := b.reload(load); err != nil {
			return address, err
		}
		address = b.pick(pool, holder, avoid)
	}
	if address.IsValid() {
		b.proposed[holder] = address
	}
	return address, nil
}

func (b *Book) pick(pool Pool, holder Holder, avoid sets.Set[netip.Addr]) netip.Addr {
	if b.claimed == nil {
		return netip.Addr{}
	}
	for address, current := range b.claimed {
		if current == holder {
			return address
		}
	}
	if address, found := b.proposed[holder]; found {
		return address
	}
	proposed := sets.New(slices.Collect(maps.Values(b.proposed))...)
	return pool.FirstFree(func(address netip.Addr) bool {
		_, claimed := b.claimed[address]
		return claimed || proposed.Has(address) || avoid.Has(address)
	})
}

// Record notes how a claim went, and reports whether the address is the holder's.
func (b *Book) Record(
	holder Holder, address netip.Addr, created bool, load func() (map[netip.Addr]Holder, error),
) (bool, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if created {
		b.claimed[address] = holder
	} else if err := b.reload(load); err != nil {
		return false, err
	}
	delete(b.proposed, holder)
	return b.claimed[address] == holder, nil
}

// Disown notes that an address is somebody else's, until the book is loaded again.
func (b *Book) Disown(address netip.Addr) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.claimed[address] = Holder{}
}

// reload runs under the lock, so that no claim is recorded between the list and its use.
func (b *Book) reload(load func() (map[netip.Addr]Holder, error)) error {
	claims, err := load()
	if err == nil {
		b.claimed = claims
	}
	return err
}

// Forget drops a machine whose claims have been deleted.
func (b *Book) Forget(owner v1alpha1.Owner, machine string) {
	isGone := func(holder Holder) bool { return holder.Owner == owner && holder.Machine == machine }
	b.mutex.Lock()
	defer b.mutex.Unlock()
	maps.DeleteFunc(b.claimed, func(_ netip.Addr, holder Holder) bool {
		return isGone(holder)
	})
	maps.DeleteFunc(b.proposed, func(holder Holder, _ netip.Addr) bool {
		return isGone(holder)
	})
}
