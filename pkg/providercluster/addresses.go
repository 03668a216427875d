package providercluster

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

// maxClaimAttempts bounds how often one creation may lose an address to other shoots before MCM retries it.
const maxClaimAttempts = 50

// Claims returns the claims of all shoots in the namespace.
func (c *Client) Claims(ctx context.Context) (map[netip.Addr]ipam.Holder, error) {
	return c.ClaimsIn(ctx, "")
}

// ClaimsIn returns the claims of all shoots in a namespace, or else in the provider namespace.
func (c *Client) ClaimsIn(ctx context.Context, namespace string) (map[netip.Addr]ipam.Holder, error) {
	list := leases.metadataList()
	if _, err := c.Browse(ctx, list, client.ListOptions{
		Namespace:     cmp.Or(namespace, c.Namespace()),
		LabelSelector: labels.SelectorFromSet(labels.Set{naming.LabelAddress: "true"}),
	}); err != nil {
		return nil, err
	}
	claims := map[netip.Addr]ipam.Holder{}
	for _, claim := range list.Items {
		if address, err := netip.ParseAddr(claim.Annotations[naming.AnnotationAddress]); err == nil {
			claims[address] = ipam.HolderOf(&claim)
		}
	}
	return claims, nil
}

func (s *Scope) claimAddresses(
	ctx context.Context, blueprint Blueprint, machine string, networks []v1alpha1.NetworkStatus,
) (map[string]netip.Addr, error) {
	addresses := map[string]netip.Addr{}
	for _, pool := range ipam.Pools(networks) {
		address, err := s.claim(ctx, blueprint, pool, ipam.Holder{Owner: s.Owner, Machine: machine, Network: pool.Network})
		if err != nil {
			return nil, err
		}
		addresses[pool.Network] = address
	}
	return addresses, nil
}

func (s *Scope) claim(ctx context.Context, blueprint Blueprint, pool ipam.Pool, holder ipam.Holder) (netip.Addr, error) {
	namespace := cmp.Or(pool.ClaimNamespace, s.Namespace())
	stored, _ := s.addressBooks.LoadOrStore(namespace, &ipam.Book{})
	book := stored.(*ipam.Book)
	load := func() (map[netip.Addr]ipam.Holder, error) {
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
		address, err := book.Propose(pool, holder, taken, load)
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
		ours, err := book.Record(holder, address, createErr == nil, load)
		if ours {
			if ours, err = s.keepClaim(ctx, blueprint.AddressClaim(pool.Network, address).Name, address, holder); !ours &&
				err == nil {
				book.Disown(address)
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
func (s *Scope) keepClaim(ctx context.Context, name string, address netip.Addr, holder ipam.Holder) (bool, error) {
	vms := virtualMachines.metadataList()
	if _, err := s.Browse(ctx, vms, client.ListOptions{
		Namespace: s.Namespace(), LabelSelector: labels.SelectorFromSet(labels.Set{naming.AddressLabel(address): "true"}),
	}); err != nil {
		return false, err
	}
	if !slices.ContainsFunc(vms.Items, func(vm metav1.PartialObjectMetadata) bool { return vm.Name != holder.Machine }) {
		return true, nil
	}
	claims, err := s.listMetadata(ctx, leases, map[string]string{naming.LabelMachine: holder.Machine})
	for _, claim := range claims {
		if claim.Name == name {
			err = s.Delete(WithReason(ctx, "another VM has this address"), &claim)
		}
	}
	return false, err
}

// ClaimsOf returns the claims that count for each pool, by the pool's ClaimNamespace.
func (c *Client) ClaimsOf(ctx context.Context, pools []ipam.Pool) (map[string]map[netip.Addr]ipam.Holder, error) {
	claims := map[string]map[netip.Addr]ipam.Holder{}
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
