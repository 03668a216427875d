// Package addressclaims makes the claim of a VM's static address again when somebody has deleted it.
package addressclaims

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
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

// interval is how often the claims are listed. The Role does not allow watching them.
const interval = 30 * time.Second

type reconciler struct {
	*drivermanager.Manager
	recorder events.EventRecorder
	lastRun  time.Time
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	r := &reconciler{Manager: mgr, recorder: mgr.GetEventRecorder(naming.ExtensionName), lastRun: time.Now()}
	return mgr.AddController("address-claims", r.reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	if left := interval - time.Since(r.lastRun); left > 0 {
		return reconcile.Result{RequeueAfter: left}, nil
	}
	pools, err := r.AddressPools(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	if len(pools) > 0 {
		if err := r.restore(providercluster.WithReason(ctx, "its VM has the address, and the claim was missing"),
			connection, pools); err != nil {
			return reconcile.Result{}, err
		}
	}
	r.lastRun = time.Now()
	return reconcile.Result{RequeueAfter: interval}, nil
}

// restore also carries the claims over when a network gets another claim namespace.
func (r *reconciler) restore(ctx context.Context, connection *drivermanager.Connection, pools []ipam.Pool) error {
	// The VMs come first: each had its claims before it existed.
	var vms kubevirtv1.VirtualMachineList
	if err := connection.Cache.List(ctx, &vms); err != nil {
		return err
	}
	claims, err := connection.ClaimsOf(ctx, pools)
	if err != nil {
		return err
	}
	var errs []error
	for i := range vms.Items {
		name := vms.Items[i].Name
		var unclaimed []netip.Addr
		for _, address := range addressesOf(ctx, connection, &vms.Items[i]) {
			for _, pool := range pools {
				switch holder, claimed := claims[pool.ClaimNamespace][address]; {
				case !pool.Contains(address):
				case !claimed:
					unclaimed = append(unclaimed, address)
				case holder.Owner != connection.Owner || holder.Machine != name:
					errs = append(errs, r.reportTwin(ctx, name, address, holder))
				}
			}
		}
		if len(unclaimed) > 0 {
			errs = append(errs, r.claim(ctx, connection, name, unclaimed))
		}
	}
	return errors.Join(errs...)
}

// reportTwin tells of an address that two VMs had before their claims met in one namespace. Which node is to go is for a
// person to say.
func (r *reconciler) reportTwin(ctx context.Context, name string, address netip.Addr, holder ipam.Holder) error {
	machine, err := r.Machine(ctx, name)
	if machine != nil && machine.DeletionTimestamp == nil {
		r.recorder.Eventf(machine, nil, corev1.EventTypeWarning, "AddressHeldTwice", "Claim",
			"Its address %s is claimed for the machine %s of %s; delete this Machine, and its successor gets a free one",
			address, holder.Machine, holder.TechnicalID)
	}
	return err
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
			if err := client.IgnoreAlreadyExists(connection.Create(ctx,
				blueprint.AddressClaim(pool.Network, addresses[index]))); err != nil {
				return err
			}
		}
	}
	return nil
}
