// Package addressclaims makes the claim of a VM's static address again when somebody has deleted it, and
// moves the claims of a network that has got another claim namespace.
package addressclaims

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/migration"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

// conflictRetry is how soon a claim is tried again that another machine holds. The cache has no other shoot's claims.
const conflictRetry = 30 * time.Second

type reconciler struct {
	*drivermanager.Manager
	recorder events.EventRecorder
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	r := &reconciler{Manager: mgr, recorder: mgr.GetEventRecorder(naming.ExtensionName)}
	return mgr.AddController("address-claims", r.reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	pools, err := r.AddressPools(ctx)
	if err != nil || len(pools) == 0 {
		return reconcile.Result{}, err
	}
	result, err := r.restoreMissing(ctx, connection, pools)
	if labelErr := labelOldClaims(ctx, connection); errorclass.Of(labelErr) == errorclass.Unauthorized {
		result.RequeueAfter = conflictRetry // the health check reports the outdated grant
	} else {
		err = errors.Join(err, labelErr)
	}
	for _, pool := range pools {
		for _, former := range pool.FormerClaimNamespaces {
			isWaiting, moveErr := r.move(ctx, connection, pool, former)
			if err = errors.Join(err, moveErr); isWaiting {
				result.RequeueAfter = conflictRetry
			}
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// labelOldClaims keeps other teams from them.
func labelOldClaims(ctx context.Context, connection *drivermanager.Connection) error {
	var claims coordinationv1.LeaseList
	if err := connection.Cache.List(ctx, &claims); err != nil {
		return err
	}
	for _, claim := range claims.Items {
		if !migration.ClaimFromV020(&claim, connection.Namespace()) {
			continue
		}
		err := connection.Update(providercluster.WithReason(ctx, "it lacks the label of its provider namespace"), claim.DeepCopy())
		if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) { // an event follows either
			return err
		}
	}
	return nil
}

// move repeats the shoot's claims of a former namespace in the present one. It releases the old ones only when every shoot
// has done that: one that has not would take their addresses. It reports whether it waits for that.
func (r *reconciler) move(ctx context.Context, connection *drivermanager.Connection, pool ipam.Pool, former string) (bool, error) {
	old, err := connection.FormerClaims(ctx, pool, former)
	if !slices.ContainsFunc(slices.Collect(maps.Values(old)), func(holder ipam.Holder) bool { return holder.Owner == connection.Owner }) {
		return false, err
	}
	present, err := connection.ClaimsIn(ctx, pool.ClaimNamespace)
	if err != nil {
		return false, err
	}
	ctx = providercluster.WithReason(ctx, "the network's claims move out of namespace "+former)
	isWaiting := false
	for address, holder := range old {
		moved, isClaimed := present[address]
		isWaiting = isWaiting || moved.Owner != holder.Owner || moved.Machine != holder.Machine
		if !isClaimed && holder.Owner == connection.Owner {
			err = errors.Join(err, r.restore(ctx, connection, addressClaim{holder.Machine, pool.ClaimNamespace, address}))
		}
	}
	if isWaiting {
		return true, err
	}
	return false, connection.ReleaseFormerClaims(ctx, pool, former)
}

func (r *reconciler) restoreMissing(ctx context.Context, connection *drivermanager.Connection, pools []ipam.Pool) (reconcile.Result, error) {
	missing, err := missingClaims(ctx, connection, pools)
	if err != nil || len(missing) == 0 {
		return reconcile.Result{}, err
	}
	// The cache may be behind, and has no other shoot's claims.
	holders, err := connection.ClaimsOf(ctx, pools)
	if err != nil {
		return reconcile.Result{}, err
	}
	ctx = providercluster.WithReason(ctx, "its VM has the address, and the claim was missing")
	for _, claim := range missing {
		switch holder, isClaimed := holders[claim.namespace][claim.address]; {
		case !isClaimed:
			err = errors.Join(err, r.restore(ctx, connection, claim))
		case holder.Owner != connection.Owner || holder.Machine != claim.machine:
			err = errors.Join(err, r.reportConflict(ctx, claim, holder))
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: conflictRetry}, nil
}

// addressClaim is one that a machine should have. Its namespace is a pool's ClaimNamespace.
type addressClaim struct {
	machine, namespace string
	address            netip.Addr
}

// missingClaims compares the VMs with the claims, both from the cache.
func missingClaims(ctx context.Context, connection *drivermanager.Connection, pools []ipam.Pool) (missing []addressClaim, _ error) {
	var vms kubevirtv1.VirtualMachineList
	if err := connection.Cache.List(ctx, &vms); err != nil {
		return nil, err
	}
	for _, pool := range pools {
		var leases coordinationv1.LeaseList
		if err := connection.Cache.ListIn(ctx, cmp.Or(pool.ClaimNamespace, connection.Namespace()), &leases); err != nil {
			return nil, err
		}
		holders := map[string]string{}
		for _, lease := range leases.Items {
			holders[lease.Annotations[naming.AnnotationAddress]] = lease.Labels[naming.LabelMachine]
		}
		for i := range vms.Items {
			for _, address := range addressesOf(ctx, connection, &vms.Items[i]) {
				if name := vms.Items[i].Name; pool.Contains(address) && holders[address.String()] != name {
					missing = append(missing, addressClaim{name, pool.ClaimNamespace, address})
				}
			}
		}
	}
	return missing, nil
}

func addressesOf(ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine) []netip.Addr {
	if addresses := naming.LabelledAddresses(vm); len(addresses) > 0 {
		return addresses
	}
	instance := &kubevirtv1.VirtualMachineInstance{}
	_, _ = connection.Cache.Get(ctx, vm.Name, instance) // without an instance, there is nothing to go by
	return migration.AddressesFromV010(instance)
}

// restore leaves a machine alone that is being deleted, as its claims may have been removed already.
func (r *reconciler) restore(ctx context.Context, connection *drivermanager.Connection, claim addressClaim) error {
	machine, err := r.Machine(ctx, claim.machine)
	if machine == nil || machine.DeletionTimestamp != nil {
		return err
	}
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil {
		return err
	}
	blueprint := desiredmachine.Machine{Class: class, Namespace: connection.Namespace(), Name: claim.machine}
	for _, pool := range ipam.Pools(class.Networks) {
		if pool.Subnet.Contains(claim.address) {
			return client.IgnoreAlreadyExists(connection.Create(ctx, blueprint.AddressClaim(pool.Network, claim.address)))
		}
	}
	return nil
}

// reportConflict is for an address that two VMs had before their claims met in one namespace. A person must choose which
// node goes.
func (r *reconciler) reportConflict(ctx context.Context, claim addressClaim, holder ipam.Holder) error {
	machine, err := r.Machine(ctx, claim.machine)
	if machine != nil && machine.DeletionTimestamp == nil {
		r.recorder.Eventf(machine, nil, corev1.EventTypeWarning, "AddressHeldTwice", "Claim",
			"Its address %s is claimed for the machine %s of %s; delete this Machine, and its successor gets a free one",
			claim.address, holder.Machine, holder.TechnicalID)
	}
	return err
}
