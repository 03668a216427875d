package provider

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// Removal goes in stages, each gone before the next starts: while a guest runs, its disks, networks and addresses stay.
var (
	guestKinds = []kind{virtualMachines, instances}
	// machinePartKinds are what a machine has beside its guest.
	machinePartKinds = []kind{dataVolumes, secrets, addressClaims}
	// shootKinds are all that a shoot can have beside its guests, with what its cloud controller and CSI driver make.
	shootKinds = []kind{services, endpointSlices, snapshots, dataVolumes, volumeClaims, secrets, addressClaims, networkPolicies, networks}
)

// RemoveMachine deletes a VM and all that was made for it, and returns once the guest has stopped or ctx ends.
func (s *Scope) RemoveMachine(ctx context.Context, name string) error {
	ofMachine := map[string]string{naming.LabelMachine: name}
	if err := s.removeAndWait(ctx, guestKinds, ofMachine); err != nil {
		return err
	}
	for _, kind := range machinePartKinds {
		if _, err := s.deleteAll(ctx, kind, ofMachine); err != nil {
			return err
		}
	}
	s.addresses.forget(s.Owner, name)
	return nil
}

// RemoveBastion is RemoveMachine for a bastion. Its policy goes last, so that it is never open.
func (s *Scope) RemoveBastion(ctx context.Context, name string) error {
	if err := s.RemoveMachine(ctx, name); err != nil {
		return err
	}
	return s.removeAndWait(ctx, []kind{services, dataVolumes, networkPolicies}, map[string]string{naming.LabelBastion: name})
}

// RemoveAll deletes everything that the shoot has, and returns once it is gone or ctx ends.
func (s *Scope) RemoveAll(ctx context.Context) error {
	if err := s.removeAndWait(ctx, guestKinds, nil); err != nil {
		return err
	}
	return s.removeAndWait(ctx, shootKinds, nil)
}

// MachineNames returns the nodes that the shoot has a VM for, or a part of one.
func (s *Scope) MachineNames(ctx context.Context) (sets.Set[string], error) {
	names := sets.New[string]()
	for _, kind := range slices.Concat(guestKinds, machinePartKinds) {
		objects, err := s.listMetadata(ctx, kind, nil)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if object.Labels[naming.LabelPool] != "" && object.Labels[naming.LabelMachine] != "" {
				names.Insert(object.Labels[naming.LabelMachine])
			}
		}
	}
	return names, nil
}

func (s *Scope) removeAndWait(ctx context.Context, kinds []kind, with map[string]string) error {
	var remaining []string
	err := Poll(ctx, func() (bool, error) {
		var found []string
		for _, kind := range kinds {
			objects, err := s.deleteAll(ctx, kind, with)
			if err != nil {
				return false, err
			}
			found = append(found, objects...)
		}
		remaining = found
		return len(found) == 0, nil
	})
	if err != nil && ctx.Err() != nil && len(remaining) > 0 {
		return errorclass.Errorf(errorclass.Transient, "%d objects in provider namespace %s are still being deleted, among them %s; "+
			"if that lasts, look at their finalizers and their hosts", len(remaining), s.Namespace(), strings.Join(remaining[:min(len(remaining), 5)], ", "))
	}
	return err
}

// Poll calls done until it says so, fails, or ctx ends. It starts fast, as most waits are short, and then spares the server.
func Poll(ctx context.Context, done func() (bool, error)) error {
	delay := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Cap: 3 * time.Second, Steps: math.MaxInt32}.DelayFunc()
	return delay.Until(ctx, true, true, func(context.Context) (bool, error) { return done() })
}
