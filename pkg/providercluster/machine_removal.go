package providercluster

import (
	"context"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// RemoveMachine deletes a VM and all that was made for it, and returns once the guest has stopped or ctx ends.
// If the guest's host is lost, it returns an error of that class, and leaves the VM's parts.
func (s *Scope) RemoveMachine(ctx context.Context, name string) (err error) {
	parts, hasStopped := machinePartKinds, false
	isWatched := s.cache.HasVM(ctx, name)
	if isWatched {
		parts = []kind{secrets, leases} // the disks belong to the VM, and go with it
		hasStopped, err = s.cache.stopVM(ctx, name)
	}
	if err == nil && !hasStopped {
		err = s.stopVM(ctx, name)
	}
	if err != nil {
		return err
	}
	for _, kind := range parts {
		if kind == leases && hasStopped && len(s.FormerClaimNamespaces()) == 0 {
			if released, err := s.cache.releaseClaims(ctx, name); err != nil {
				return err
			} else if released {
				continue
			}
		}
		listed, err := s.deleteAll(ctx, kind, map[string]string{naming.LabelMachine: name})
		if err == nil && kind == secrets && len(listed) == 0 {
			err = s.checkUnlisted(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	for _, book := range s.addressBooks.Range {
		book.(*ipam.Book).Forget(s.Owner, name)
	}
	if isWatched {
		s.cache.deletedVMs.Delete(name)
	}
	return nil
}

// checkUnlisted asks for a machine's boot Secret by name. If a list lacks that, the lists of its other parts are wrong too.
func (s *Scope) checkUnlisted(ctx context.Context, name string) error {
	found, err := s.Get(ctx, naming.BootSecretName(name), secrets.metadata())
	if found {
		return errorclass.Errorf(errorclass.Transient,
			"the provider cluster has the boot Secret of VM %s, but does not list it; check the proxy in front of it", name)
	} else if errorclass.Of(err) == errorclass.NameClash {
		return nil
	}
	return err
}

// stopVM deletes a VM and its instance, and asks for both by name until they are gone. A list may be wrong, and an address
// must not be released while its guest runs.
func (s *Scope) stopVM(ctx context.Context, name string) error {
	return s.awaitGone(ctx, func() (remaining []metav1.PartialObjectMetadata, _ error) {
		for _, kind := range guestKinds {
			object := kind.metadata()
			found, err := s.Get(ctx, name, object)
			if found {
				object.SetGroupVersionKind(kind.GroupVersionKind)
				remaining, err = append(remaining, *object), s.Delete(ctx, object)
			}
			if err != nil && errorclass.Of(err) != errorclass.NameClash {
				return nil, err
			}
		}
		return remaining, nil
	})
}

// HasVM reports whether the cache, which may be nil, works, and holds the VM or has seen to its deletion.
func (c *Cache) HasVM(ctx context.Context, name string) bool {
	if c == nil || !c.IsCurrent() {
		return false
	}
	_, deleted := c.deletedVMs.Load(name)
	found, err := c.Get(ctx, name, &kubevirtv1.VirtualMachine{})
	return err == nil && (found || deleted)
}

// releaseClaims deletes a machine's claims as the watch shows them, and reports whether there were any. They are made before the
// VM, unless claims are moving.
func (c *Cache) releaseClaims(ctx context.Context, name string) (bool, error) {
	if _, isWatched := c.watched.Load(leases); !isWatched || !c.IsCurrent() {
		return false, nil
	}
	var claims coordinationv1.LeaseList
	if err := c.ListLabelled(ctx, &claims, map[string]string{naming.LabelMachine: name}); err != nil {
		return false, err
	}
	for _, claim := range claims.Items {
		if err := c.scope.Delete(ctx, &claim); err != nil {
			return false, err
		}
	}
	return len(claims.Items) > 0, nil
}

// vmDeletion says of which of a VM's objects the server has announced the end. One that merely drops out of a list
// may still be there.
type vmDeletion struct {
	vm, instance atomic.Bool
}

func (c *Cache) noteDeletion(object any) {
	named, isAnnounced := object.(client.Object)
	if !isAnnounced {
		return
	}
	if deletion, found := c.deletedVMs.Load(named.GetName()); found && kindOf(named) == virtualMachines {
		deletion.(*vmDeletion).vm.Store(true)
	} else if found && kindOf(named) == instances {
		deletion.(*vmDeletion).instance.Store(true)
	}
}

// stopVM deletes a VM, and waits for it and its instance by watch, which costs no request however long that takes.
// It reports whether both are known to be gone.
func (c *Cache) stopVM(ctx context.Context, name string) (bool, error) {
	vm, instance := &kubevirtv1.VirtualMachine{}, &kubevirtv1.VirtualMachineInstance{}
	stored, _ := c.deletedVMs.LoadOrStore(name, &vmDeletion{})
	// This starts the watch of instances, if nothing has yet.
	if _, err := c.Get(ctx, name, instance); err != nil {
		return false, err
	}
	found, err := c.Get(ctx, name, vm)
	if found {
		err = c.scope.Delete(ctx, vm)
	}
	if err != nil {
		return false, err
	}
	remaining := virtualMachines
	if err = c.Await(ctx, func() (bool, error) {
		if !c.IsCurrent() {
			return true, nil // the server is asked instead
		}
		found, err := c.Get(ctx, name, instance)
		if found {
			remaining = instances
			return false, vmstatus.LostHost(instance, time.Now())
		} else if err == nil {
			remaining = virtualMachines
			found, err = c.Get(ctx, name, vm)
		}
		return !found, err
	}); err != nil && ctx.Err() != nil {
		err = c.scope.stillDeleting([]string{remaining.Kind + " " + name})
	}
	deletion := stored.(*vmDeletion)
	return deletion.vm.Load() && deletion.instance.Load(), err
}
