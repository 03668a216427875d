// Package addressclaims makes the claim of a VM's static address again when somebody has deleted it.
package addressclaims

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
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

// reconcile also carries the claims over when a network gets another claim namespace.
func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (result reconcile.Result, _ error) {
	pools, err := r.AddressPools(ctx)
	if err != nil || len(pools) == 0 {
		return result, err
	}
	var vms kubevirtv1.VirtualMachineList
	var claims coordinationv1.LeaseList
	if err := errors.Join(connection.Cache.List(ctx, &vms), connection.Cache.List(ctx, &claims)); err != nil {
		return result, err
	}
	type claimOf struct{ machine, namespace, address string }
	present := sets.New[claimOf]()
	for _, claim := range claims.Items {
		present.Insert(claimOf{claim.Labels[naming.LabelMachine], claim.Namespace, claim.Annotations[naming.AnnotationAddress]})
	}
	ctx = providercluster.WithReason(ctx, "its VM has the address, and the claim was missing")
	for i := range vms.Items {
		name := vms.Items[i].Name
		unclaimed := slices.DeleteFunc(addressesOf(ctx, connection, &vms.Items[i]), func(address netip.Addr) bool {
			return !slices.ContainsFunc(pools, func(pool ipam.Pool) bool {
				return pool.Contains(address) &&
					!present.Has(claimOf{name, cmp.Or(pool.ClaimNamespace, connection.Namespace()), address.String()})
			})
		})
		if len(unclaimed) > 0 {
			err = errors.Join(err, r.claim(ctx, connection, name, unclaimed))
			result.RequeueAfter = conflictRetry
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

func addressesOf(ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine) []netip.Addr {
	if addresses := naming.LabelledAddresses(vm); len(addresses) > 0 {
		return addresses
	}
	instance := &kubevirtv1.VirtualMachineInstance{}
	_, _ = connection.Cache.Get(ctx, vm.Name, instance) // without an instance, there is nothing to go by
	return migration.AddressesFromV010(instance)
}

// claim leaves a machine alone that is being deleted, as its claims may have been removed already.
func (r *reconciler) claim(ctx context.Context, connection *drivermanager.Connection, name string, addresses []netip.Addr) error {
	machine, err := r.Machine(ctx, name)
	if machine == nil || machine.DeletionTimestamp != nil {
		return err
	}
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil || class.VM == nil {
		return err
	}
	blueprint := desiredmachine.Machine{Class: class, Namespace: connection.Namespace(), Name: name}
	for _, pool := range ipam.Pools(class.Networks) {
		if index := slices.IndexFunc(addresses, pool.Contains); index >= 0 {
			if err := r.ensureClaim(ctx, connection, machine, blueprint.AddressClaim(pool.Network, addresses[index])); err != nil {
				return err
			}
		}
	}
	return nil
}

// ensureClaim reports an address that two VMs had before their claims met in one namespace. A person must choose which
// node goes.
func (r *reconciler) ensureClaim(
	ctx context.Context, connection *drivermanager.Connection, machine *machinev1alpha1.Machine, claim *coordinationv1.Lease,
) error {
	existing := &coordinationv1.Lease{}
	found, err := connection.Read(ctx, client.ObjectKeyFromObject(claim), existing)
	if !found { // an outdated Role does not allow the get, and the claim must not wait for that
		return cmp.Or(client.IgnoreAlreadyExists(connection.Create(ctx, claim)), err)
	}
	if holder := ipam.HolderOf(existing); holder.Owner != connection.Owner || holder.Machine != machine.Name {
		r.recorder.Eventf(machine, nil, corev1.EventTypeWarning, "AddressHeldTwice", "Claim",
			"Its address %s is claimed for the machine %s of %s; delete this Machine, and its successor gets a free one",
			claim.Annotations[naming.AnnotationAddress], holder.Machine, holder.TechnicalID)
	}
	return nil
}
