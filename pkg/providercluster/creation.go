package providercluster

import (
	"context"
	"errors"
	"net/netip"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Blueprint builds the objects of one VM.
type Blueprint interface {
	VM() *kubevirtv1.VirtualMachine
	AddressClaim(network string, address netip.Addr) *coordinationv1.Lease
	BootSecret(userData []byte, addresses map[string][]netip.Addr) (*corev1.Secret, error)
}

// CreateMachine claims a VM's static addresses, creates its boot Secret, and then the VM. It takes up where an earlier
// attempt was cut off, leaves a VM that exists alone, and takes back what it made for a VM that is refused.
func (s *Scope) CreateMachine(
	ctx context.Context, blueprint Blueprint, networks []v1alpha1.NetworkStatus, userData []byte,
) error {
	s, vm := s.ClaimingFor(networks, nil), blueprint.VM()
	addresses, err := s.claimAddresses(ctx, blueprint, vm.Name, networks)
	var secret *corev1.Secret
	if err == nil {
		naming.LabelAddresses(vm, addresses)
		secret, err = blueprint.BootSecret(userData, addresses)
	}
	if err == nil {
		err = s.createWithSecret(ctx, vm, secret)
	}
	if err == nil || errorclass.Of(err) == errorclass.Transient && !apierrors.IsAlreadyExists(err) {
		return err
	}

	// A refusal does not prove that there is no VM: quota and webhooks are asked before the name is looked at.
	found, getErr := s.Get(ctx, vm.Name, &kubevirtv1.VirtualMachine{})
	switch {
	case found:
		return nil
	case errorclass.Of(getErr) == errorclass.NameClash:
		err = getErr
	case getErr != nil:
		return errors.Join(err, getErr)
	}
	return errors.Join(err, s.RemoveMachine(WithReason(ctx, "its VM was refused"), vm.Name))
}

func (s *Scope) createWithSecret(ctx context.Context, vm *kubevirtv1.VirtualMachine, secret *corev1.Secret) error {
	// Creating without looking first saves a request in the usual case.
	err := s.Create(ctx, secret.DeepCopy())
	if apierrors.IsAlreadyExists(err) {
		if found, err := s.Get(ctx, vm.Name, &kubevirtv1.VirtualMachine{}); found || err != nil {
			return err
		}
		// The bootstrap token in the earlier attempt's user data may have expired.
		_, err = Ensure(ctx, s, secret, func(existing *corev1.Secret) { existing.Data = secret.Data })
	}
	if err != nil {
		return err
	}
	return s.Create(ctx, vm)
}
