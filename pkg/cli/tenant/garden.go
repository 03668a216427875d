package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// gardenSecret holds credentials of the garden that name a team's namespace. Any project can write such ones.
type gardenSecret struct {
	// Secret is nil for an InternalSecret or a WorkloadIdentity.
	*corev1.Secret
	key         client.ObjectKey
	credentials credentials.Credentials
	shoots      []*gardencorev1beta1.Shoot
}

func (s gardenSecret) String() string {
	return s.key.String()
}

// leadsTo reports whether the Secret names the operator's cluster. Seeds may know that by another URL.
func (s gardenSecret) leadsTo(cluster credentials.Credentials) bool {
	return s.credentials.Server != "" && shootpkg.NormalServer(s.credentials.Server) == shootpkg.NormalServer(cluster.Server) ||
		s.credentials.CA != "" && s.credentials.CA == cluster.CA
}

// gardenSecrets returns the bound credentials that name the team's namespace, in whichever cluster, with their shoots.
//
//nolint:staticcheck // SecretBindings are still served
func gardenSecrets(ctx context.Context, garden client.Reader, team string) ([]gardenSecret, error) {
	var credentialsBindings securityv1alpha1.CredentialsBindingList
	var secretBindings gardencorev1beta1.SecretBindingList
	var shoots gardencorev1beta1.ShootList
	if err := errors.Join(garden.List(ctx, &credentialsBindings), garden.List(ctx, &secretBindings), garden.List(ctx, &shoots)); err != nil {
		return nil, fmt.Errorf("cannot read the garden: %w; use a kubeconfig that may list Shoots and their bindings in all projects", err)
	}
	type binding struct{ namespace, credentialsBinding, secretBinding string }
	targets := map[binding]reference{}
	for _, b := range credentialsBindings.Items {
		if b.Provider.Type == naming.Type {
			targets[binding{b.Namespace, b.Name, ""}] = reference{b.CredentialsRef.Kind, cmp.Or(b.CredentialsRef.Namespace, b.Namespace), b.CredentialsRef.Name}
		}
	}
	for _, b := range secretBindings.Items {
		if v1beta1helper.SecretBindingHasType(&b, naming.Type) {
			targets[binding{b.Namespace, "", b.Name}] = reference{"Secret", cmp.Or(b.SecretRef.Namespace, b.Namespace), b.SecretRef.Name}
		}
	}
	users := map[reference][]*gardencorev1beta1.Shoot{}
	for i, shoot := range shoots.Items {
		names := shootpkg.BindingOf(&shoot)
		target := targets[binding{shoot.Namespace, names.CredentialsBinding, names.SecretBinding}]
		users[target] = append(users[target], &shoots.Items[i])
	}
	var found []gardenSecret
	for target := range sets.New(slices.Collect(maps.Values(targets))...) {
		secret, err := target.read(ctx, garden)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("cannot read the garden's credentials: %w; use a kubeconfig that may get those of all bindings", err)
		}
		if secret.shoots = users[target]; secret.credentials.Namespace == team {
			found = append(found, secret)
		}
	}
	slices.SortFunc(found, func(a, b gardenSecret) int { return cmp.Compare(a.String(), b.String()) })
	return found, nil
}

// reference is what a binding refers to.
type reference struct{ kind, namespace, name string }

// read takes what can be read of credentials that admission would refuse.
func (r reference) read(ctx context.Context, garden client.Reader) (found gardenSecret, err error) {
	found.key = client.ObjectKey{Namespace: r.namespace, Name: r.name}
	switch r.kind {
	case "Secret":
		found.Secret = &corev1.Secret{}
		err = garden.Get(ctx, found.key, found.Secret)
		found.credentials, _ = credentials.Parse(found.Data)
	case "InternalSecret":
		secret := &gardencorev1beta1.InternalSecret{}
		err = garden.Get(ctx, found.key, secret)
		found.credentials, _ = credentials.Parse(secret.Data)
	case "WorkloadIdentity":
		identity := &securityv1alpha1.WorkloadIdentity{}
		err = garden.Get(ctx, found.key, identity)
		found.credentials, _ = credentials.ParseWorkloadIdentity(identity.Spec.TargetSystem.ProviderConfig, credentials.WorkloadIdentityPath())
	}
	return found, err
}
