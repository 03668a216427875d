package providercluster

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// Removal goes in stages, each gone before the next starts: while a guest runs, its disks, networks and addresses stay.
var (
	guestKinds = []kind{virtualMachines, instances}
	// machinePartKinds are what a machine has beside its guest.
	machinePartKinds = []kind{dataVolumes, secrets, leases}
	// shootKinds are all that a shoot can have beside its guests, with what its cloud controller and CSI driver make.
	shootKinds = []kind{
		services, endpointSlices, snapshots, dataVolumes, persistentVolumeClaims, secrets, leases, networkPolicies, networks,
	}
)

// RemoveBastion is RemoveMachine for a bastion. Its policy goes last, so that it is never open.
func (s *Scope) RemoveBastion(ctx context.Context, name string) error {
	if err := s.RemoveMachine(ctx, name); err != nil {
		return err
	}
	return s.removeAndWait(ctx, []kind{services, dataVolumes, networkPolicies}, map[string]string{naming.LabelBastion: name})
}

// RemoveAll deletes everything that the shoot has but for the volumes that are kept, and returns once it is gone or ctx ends.
func (s *Scope) RemoveAll(ctx context.Context) error {
	if err := s.removeAndWait(ctx, guestKinds, nil); err != nil {
		return err
	}
	if err := s.removeAndWait(ctx, shootKinds, nil); err != nil {
		return err
	}
	return s.removeDisposableVolumes(ctx)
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
	return s.awaitGone(ctx, func() (found []metav1.PartialObjectMetadata, _ error) {
		for _, kind := range kinds {
			objects, err := s.deleteAll(ctx, kind, with)
			if err != nil {
				return nil, err
			}
			found = append(found, objects...)
		}
		return found, nil
	})
}

// awaitGone calls find until that returns nothing.
func (s *Scope) awaitGone(ctx context.Context, find func() ([]metav1.PartialObjectMetadata, error)) error {
	var remaining []string
	err := Poll(ctx, func() (bool, error) {
		found, err := find()
		if err != nil {
			return false, err
		}
		remaining = nil
		for _, object := range found {
			remaining = append(remaining, object.Kind+" "+object.Name)
		}
		return len(found) == 0, s.findLostHost(ctx, found)
	})
	if err != nil && ctx.Err() != nil && len(remaining) > 0 {
		return s.stillDeleting(remaining)
	}
	return err
}

// findLostHost looks at the instance that has been stopping for longest, if that is overdue.
func (s *Scope) findLostHost(ctx context.Context, objects []metav1.PartialObjectMetadata) error {
	overdue := slices.DeleteFunc(slices.Clone(objects), func(object metav1.PartialObjectMetadata) bool {
		return object.Kind != instances.Kind || object.DeletionTimestamp == nil ||
			time.Since(object.DeletionTimestamp.Time) < vmstatus.ShutdownMargin
	})
	if len(overdue) == 0 {
		return nil
	}
	oldest := slices.MinFunc(overdue, func(a, b metav1.PartialObjectMetadata) int {
		return a.DeletionTimestamp.Compare(b.DeletionTimestamp.Time)
	})
	instance := &kubevirtv1.VirtualMachineInstance{}
	if found, err := s.Get(ctx, oldest.Name, instance); !found {
		return err
	}
	return vmstatus.LostHost(instance, time.Now())
}

func (s *Scope) stillDeleting(objects []string) error {
	return errorclass.Errorf(errorclass.Transient, "%d objects in provider namespace %s are still being deleted, among them %s; "+
		"if that lasts, look at their finalizers and their hosts", len(objects),
		s.Namespace(), strings.Join(objects[:min(len(objects), 5)], ", "))
}

// Poll calls done until it returns true, fails, or ctx ends. It starts fast, as most waits are short, and then spares the server.
func Poll(ctx context.Context, done func() (bool, error)) error {
	delay := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Cap: 3 * time.Second, Steps: math.MaxInt32}.DelayFunc()
	return delay.Until(ctx, true, true, func(context.Context) (bool, error) { return done() })
}
