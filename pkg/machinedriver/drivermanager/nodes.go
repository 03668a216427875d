package drivermanager

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// Nodes reads the shoot's Nodes from its API server. A Machine's phase does not tell whether it has one: after a move to
// another seed, every Machine is Pending again.
type Nodes struct {
	Shoot client.Reader
}

// Has reports whether a machine's Node is registered.
func (n Nodes) Has(ctx context.Context, name string) (bool, error) {
	err := n.Shoot.Get(ctx, client.ObjectKey{Name: name}, &corev1.Node{})
	if client.IgnoreNotFound(err) != nil {
		return false, errorclass.Errorf(errorclass.Transient, "cannot read the shoot's Node %s: %w", name, err)
	}
	return err == nil, nil
}
