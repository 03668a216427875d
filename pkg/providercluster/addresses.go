package providercluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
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

// ClaimsIn returns the claims of all shoots in a namespace, or else in the provider namespace.
func (c *Client) ClaimsIn(ctx context.Context, namespace string) (map[netip.Addr]ipam.Holder, error) {
	claims := map[netip.Addr]ipam.Holder{}
	if err := Each(ctx, c, leases.metadataList(), client.ListOptions{
		Namespace:     cmp.Or(namespace, c.Namespace()),
		LabelSelector: labels.SelectorFromSet(labels.Set{naming.LabelAddress: "true"}),
	}, func(claim *metav1.PartialObjectMetadata) {
		if address := claimedAddress(claim); address.IsValid() {
			claims[address] = ipam.HolderOf(claim)
		}
	}); err != nil {
		return nil, err
	}
	return claims, nil
}

func claimedAddress(claim metav1.Object) netip.Addr {
	address, _ := netip.ParseAddr(claim.GetAnnotations()[naming.AnnotationAddress])
	return address
}

// FormerClaims returns the claims in a pool's subnet that one of its former namespaces holds.
func (c *Client) FormerClaims(ctx context.Context, pool ipam.Pool, namespace string) (map[netip.Addr]ipam.Holder, error) {
	claims, err := c.ClaimsIn(ctx, namespace)
	maps.DeleteFunc(claims, func(address netip.Addr, _ ipam.Holder) bool { return !pool.Subnet.Contains(address) })
	return claims, ignoreRetired(err)
}

// ignoreRetired is for a request to a former claim namespace, which the operator may have deleted with the shoot's grant.
func ignoreRetired(err error) error {
	if class := errorclass.Of(err); class == errorclass.Unauthorized || class == errorclass.MissingDependency {
		return nil
	}
	return err
}

// ReleaseFormerClaims deletes the shoot's own among a pool's FormerClaims.
func (s *Scope) ReleaseFormerClaims(ctx context.Context, pool ipam.Pool, namespace string) error {
	claims := leases.metadataList()
	errs := []error{s.listIn(ctx, namespace, claims, map[string]string{naming.LabelAddress: "true"})}
	for _, claim := range claims.Items {
		if claim.SetGroupVersionKind(leases.GroupVersionKind); pool.Subnet.Contains(claimedAddress(&claim)) {
			errs = append(errs, s.Delete(ctx, &claim))
		}
	}
	return errors.Join(errs...)
}

func (s *Scope) claimAddresses(
	ctx context.Context, blueprint Blueprint, machine string, networks []v1alpha1.NetworkStatus,
) (map[string][]netip.Addr, error) {
	addresses := map[string][]netip.Addr{}
	for _, pool := range ipam.Pools(networks) {
		address, err := s.claim(ctx, blueprint, pool,
			ipam.Holder{Owner: s.Owner, Machine: machine, Network: pool.Network, IPv6: pool.Subnet.Addr().Is6()})
		if err != nil {
			return nil, err
		}
		addresses[pool.Network] = append(addresses[pool.Network], address)
	}
	return addresses, nil
}

func (s *Scope) claim(ctx context.Context, blueprint Blueprint, pool ipam.Pool, holder ipam.Holder) (netip.Addr, error) {
	namespace := cmp.Or(pool.ClaimNamespace, s.Namespace())
	stored, _ := s.addressBooks.LoadOrStore(namespace, &ipam.Book{})
	book := stored.(*ipam.Book)
	load := func() (map[netip.Addr]ipam.Holder, error) {
		claims := map[netip.Addr]ipam.Holder{}
		// Those in the provider namespace still count after the network has got a claim namespace.
		for _, former := range sets.List(sets.New(pool.FormerClaimNamespaces...).Insert(s.Namespace()).Delete(namespace)) {
			found, err := s.FormerClaims(ctx, pool, former)
			if err != nil {
				return nil, err
			}
			maps.Copy(claims, found)
		}
		found, err := s.ClaimsIn(ctx, namespace)
		maps.Copy(claims, found)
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
			if ours, err = s.keepClaim(ctx, blueprint.AddressClaim(pool.Network, address), pool); !ours && err == nil {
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

// keepClaim gives a new claim up if the address is another's after all.
func (s *Scope) keepClaim(ctx context.Context, claim *coordinationv1.Lease, pool ipam.Pool) (bool, error) {
	isOurs, err := s.isOnlyVMWith(ctx, claim)
	for _, former := range pool.FormerClaimNamespaces {
		if isOurs && err == nil {
			isOurs, err = s.claimInFormer(ctx, claim.DeepCopy(), pool, former)
		}
	}
	if isOurs || err != nil {
		return isOurs && err == nil, err
	}
	claims, err := s.listMetadata(ctx, leases, map[string]string{naming.LabelMachine: ipam.HolderOf(claim).Machine})
	for _, made := range claims {
		if made.Name == claim.Name {
			err = errors.Join(err, s.Delete(WithReason(ctx, "another VM has this address"), &made))
		}
	}
	return false, err
}

// isOnlyVMWith is false if another VM has the claim's address, which happens when that one's claim has been deleted.
func (s *Scope) isOnlyVMWith(ctx context.Context, claim *coordinationv1.Lease) (bool, error) {
	vms := virtualMachines.metadataList()
	_, err := s.Browse(ctx, vms, client.ListOptions{
		Namespace: s.Namespace(), LabelSelector: labels.SelectorFromSet(labels.Set{naming.AddressLabel(claimedAddress(claim)): "true"}),
	})
	return !slices.ContainsFunc(vms.Items, func(vm metav1.PartialObjectMetadata) bool {
		return vm.Name != ipam.HolderOf(claim).Machine
	}), err
}

// claimInFormer repeats a claim where shoots look that have not been reconciled since the claims began to move.
func (s *Scope) claimInFormer(ctx context.Context, claim *coordinationv1.Lease, pool ipam.Pool, namespace string) (bool, error) {
	claim.Namespace = namespace
	if err := ignoreRetired(s.Create(ctx, claim)); !apierrors.IsAlreadyExists(err) {
		return true, err
	}
	claims, err := s.FormerClaims(ctx, pool, namespace)
	return claims[claimedAddress(claim)] == ipam.HolderOf(claim), err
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
