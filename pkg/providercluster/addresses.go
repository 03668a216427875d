package providercluster

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// maxClaimAttempts bounds how often one creation may lose an address to other shoots before MCM retries it.
const maxClaimAttempts = 50

// Holder is whom an address is claimed for.
type Holder struct {
	v1alpha1.Owner
	Machine, Network string
}

// addressBook remembers the namespace's claims, so that a claim usually costs one request and concurrent ones do not
// collide. It only proposes: creating the claim decides, so a stale book never gives an address twice.
type addressBook struct {
	mutex sync.Mutex
	// claimed is what the server is known to hold; nil until first loaded.
	claimed map[netip.Addr]Holder
	// proposed are being claimed, or their answer was lost. The next attempt of that holder takes the same one.
	proposed map[Holder]netip.Addr
}

// Claims returns the claims of all shoots in the namespace.
func (c *Client) Claims(ctx context.Context) (map[netip.Addr]Holder, error) {
	return c.ClaimsIn(ctx, "")
}

// ClaimsIn returns the claims of all shoots in a namespace, or else in the provider namespace.
func (c *Client) ClaimsIn(ctx context.Context, namespace string) (map[netip.Addr]Holder, error) {
	list := addressClaims.metadataList()
	if _, err := c.Browse(ctx, list, client.ListOptions{
		Namespace:     cmp.Or(namespace, c.Namespace()),
		LabelSelector: labels.SelectorFromSet(labels.Set{naming.LabelAddress: "true"}),
	}); err != nil {
		return nil, err
	}
	claims := map[netip.Addr]Holder{}
	for _, claim := range list.Items {
		if address, err := netip.ParseAddr(claim.Annotations[naming.AnnotationAddress]); err == nil {
			owner := naming.OwnerOfObject(&claim)
			claims[address] = Holder{owner, claim.Labels[naming.LabelMachine], claim.Annotations[naming.AnnotationNetwork]}
		}
	}
	return claims, nil
}

func (s *Scope) claimAddresses(
	ctx context.Context, blueprint Blueprint, machine string, networks []v1alpha1.NetworkStatus,
) (map[string]netip.Addr, error) {
	addresses := map[string]netip.Addr{}
	for _, pool := range shootnetworks.AddressPools(networks) {
		address, err := s.claim(ctx, blueprint, pool, Holder{s.Owner, machine, pool.Network})
		if err != nil {
			return nil, err
		}
		addresses[pool.Network] = address
	}
	return addresses, nil
}

func (s *Scope) claim(ctx context.Context, blueprint Blueprint, pool shootnetworks.AddressPool, holder Holder) (netip.Addr, error) {
	namespace := cmp.Or(pool.ClaimNamespace, s.Namespace())
	stored, _ := s.addressBooks.LoadOrStore(namespace, &addressBook{})
	book := stored.(*addressBook)
	load := func() (map[netip.Addr]Holder, error) {
		claims, err := s.Claims(ctx) // they still count after the network has got a claim namespace
		if err != nil || namespace == s.Namespace() {
			return claims, err
		}
		shared, err := s.ClaimsIn(ctx, namespace)
		maps.Copy(claims, shared)
		return claims, err
	}
	// taken also holds what is not in the list of claims: an object that merely has a claim's name.
	taken := sets.New[netip.Addr]()
	for range maxClaimAttempts {
		address, err := book.propose(pool, holder, taken, load)
		if err != nil {
			return address, err
		}
		if !address.IsValid() {
			return address, errorclass.Errorf(errorclass.NoCapacity,
				"all %d static addresses of network %s are claimed in namespace %s; widen its addressing.ranges",
				pool.Size(), pool.Network, namespace)
		}
		createErr := s.Create(ctx, blueprint.AddressClaim(pool.Network, address))
		if createErr != nil && !apierrors.IsAlreadyExists(createErr) {
			return address, createErr
		}
		ours, err := book.record(holder, address, createErr == nil, load)
		if ours {
			if ours, err = s.keepClaim(ctx, blueprint.AddressClaim(pool.Network, address).Name, address, holder); !ours &&
				err == nil {
				book.disown(address)
			}
		}
		if ours || err != nil {
			return address, err
		}
		taken.Insert(address)
	}
	return netip.Addr{}, errorclass.Errorf(errorclass.Transient,
		"other shoots keep claiming the free addresses of network %s first; this is retried", pool.Network)
}

// keepClaim gives a new claim up if another VM has the address, which happens when that one's claim has been deleted.
func (s *Scope) keepClaim(ctx context.Context, name string, address netip.Addr, holder Holder) (bool, error) {
	vms := virtualMachines.metadataList()
	if _, err := s.Browse(ctx, vms, client.ListOptions{
		Namespace: s.Namespace(), LabelSelector: labels.SelectorFromSet(labels.Set{naming.AddressLabel(address): "true"}),
	}); err != nil {
		return false, err
	}
	if !slices.ContainsFunc(vms.Items, func(vm metav1.PartialObjectMetadata) bool { return vm.Name != holder.Machine }) {
		return true, nil
	}
	claims, err := s.listMetadata(ctx, addressClaims, map[string]string{naming.LabelMachine: holder.Machine})
	for _, claim := range claims {
		if claim.Name == name {
			err = s.Delete(WithReason(ctx, "another VM has this address"), &claim)
		}
	}
	return false, err
}

// propose returns the holder's address if it has one, else a free one, else the zero address.
func (b *addressBook) propose(
	pool shootnetworks.AddressPool, holder Holder, avoid sets.Set[netip.Addr], load func() (map[netip.Addr]Holder, error),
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

func (b *addressBook) pick(pool shootnetworks.AddressPool, holder Holder, avoid sets.Set[netip.Addr]) netip.Addr {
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

// record notes how a claim went, and reports whether the address is the holder's.
func (b *addressBook) record(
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

// disown notes that an address is somebody else's, until the book is loaded again.
func (b *addressBook) disown(address netip.Addr) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.claimed[address] = Holder{}
}

// reload runs under the lock, so that no claim is recorded between the list and its use.
func (b *addressBook) reload(load func() (map[netip.Addr]Holder, error)) error {
	claims, err := load()
	if err == nil {
		b.claimed = claims
	}
	return err
}

// forget drops a machine whose claims have been deleted.
func (b *addressBook) forget(owner v1alpha1.Owner, machine string) {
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

// ClaimsOf returns the claims that count for each pool, by the pool's ClaimNamespace.
func (c *Client) ClaimsOf(ctx context.Context, pools []shootnetworks.AddressPool) (map[string]map[netip.Addr]Holder, error) {
	claims := map[string]map[netip.Addr]Holder{}
	for _, pool := range pools {
		if _, listed := claims[pool.ClaimNamespace]; !listed {
			var err error
			if claims[pool.ClaimNamespace], err = c.ClaimsIn(ctx, pool.ClaimNamespace); err != nil {
				return nil, err
			}
		}
	}
	return claims, nil
}
