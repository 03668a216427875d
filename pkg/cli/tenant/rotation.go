package tenant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Rotation gives a team's shoots a new token, and revokes the one that they had.
type Rotation struct {
	// Provider has the team's namespace, and Cluster the server and CA by which the operator knows it.
	Provider *providercluster.Client
	Cluster  credentials.Credentials
	Garden   client.Client
	// Secrets are those of the garden that get the token. Without any, the one that the team's shoots use does.
	Secrets           []client.ObjectKey
	Validity, Timeout time.Duration
	// Force revokes the old token also if a shoot has not taken the new one.
	Force bool
	// Say is told of each step.
	Say func(string)
}

// Run can be repeated after a failure. Each new token records the ones that it replaces, so the last run revokes them all.
func (r Rotation) Run(ctx context.Context) error {
	secrets, err := r.chooseSecrets(ctx)
	if err != nil {
		return err
	}
	tokens, err := tokensIn(ctx, r.Provider, r.Provider.Namespace())
	if err != nil {
		return err
	}
	old := r.replaced(secrets, tokens[r.Provider.Namespace()])
	token, text, err := Issue(ctx, r.Provider, r.Validity, old...)
	if err != nil {
		return err
	}
	var shoots []*gardencorev1beta1.Shoot
	for i, secret := range secrets {
		if err := r.handOver(ctx, secret, token.Name, text); err != nil {
			if i == 0 && (apierrors.IsForbidden(err) || apierrors.IsConflict(err)) { // so nobody has it
				err = errors.Join(err, revoke(ctx, r.Provider, token.Name))
			}
			return fmt.Errorf("cannot update the Secret %s in the garden: %w; no token in use is revoked", secret, err)
		}
		r.Say(fmt.Sprintf("Secret %s has the token %s, which expires at %s", secret, token.Name, token.Expires))
		shoots = append(shoots, secret.shoots...)
	}
	if err := r.reconcileAll(ctx, shoots); err != nil && !r.Force {
		return fmt.Errorf("%w; the old token is not revoked. Run this again once that is mended, or with --force", err)
	} else if err != nil {
		r.Say(err.Error())
	}
	for _, name := range old {
		if err := revoke(ctx, r.Provider, name); err != nil {
			return err
		}
		r.Say("Revoked the token " + name)
	}
	return nil
}

// chooseSecrets hands a token to no Secret that merely claims to be the team's. It takes the operator's word, or the proof that
// the one Secret which claims that has a shoot in the team's namespace.
func (r Rotation) chooseSecrets(ctx context.Context) ([]gardenSecret, error) {
	team := r.Provider.Namespace()
	candidates, gardenErr := gardenSecrets(ctx, r.Garden, team)
	objects, providerErr := r.Provider.OwnedObjects(ctx, providercluster.Owned(team))
	if err := errors.Join(gardenErr, providerErr); err != nil {
		return nil, err
	}
	present := sets.New[string]()
	for _, object := range objects {
		present.Insert(object.ShootUID)
	}
	isProven := func(secret gardenSecret) bool {
		return slices.ContainsFunc(secret.shoots, func(shoot *gardencorev1beta1.Shoot) bool { return present.Has(string(shoot.Status.UID)) })
	}
	candidates = slices.DeleteFunc(candidates, func(secret gardenSecret) bool {
		return secret.Secret == nil || !secret.leadsTo(r.Cluster) && !isProven(secret)
	})
	switch {
	case len(candidates) == 0:
		return nil, fmt.Errorf("no bound Secret of the garden leads to namespace %s of this cluster; `tenant credentials` prints one", team)
	case len(r.Secrets) == 0 && len(candidates) == 1 && isProven(candidates[0]):
		return candidates, nil
	case len(r.Secrets) == 0:
		return nil, fmt.Errorf("the Secrets %v say that they are team %s's, which any project can write; name the right ones with --secret", candidates, team)
	}
	for _, key := range r.Secrets {
		if !slices.ContainsFunc(candidates, func(secret gardenSecret) bool { return secret.key == key }) {
			return nil, fmt.Errorf("--secret %s is no bound Secret that leads to namespace %s of this cluster; these are: %v", key, team, candidates)
		}
	}
	return slices.DeleteFunc(candidates, func(secret gardenSecret) bool {
		isLeftOut := !slices.Contains(r.Secrets, secret.key)
		if isLeftOut {
			r.Say(fmt.Sprintf("Secret %s is left out, and stops working if it has the same token", secret))
		}
		return isLeftOut
	}), nil
}

// replaced returns the tokens that the Secrets hold, and those that an earlier run has left. A name that a team has written
// counts only if it is among the team's own tokens.
func (r Rotation) replaced(secrets []gardenSecret, tokens []Token) []string {
	names, existing := sets.New[string](), sets.New[string]()
	for _, token := range tokens {
		existing.Insert(token.Name)
	}
	for _, secret := range secrets {
		bound := secret.credentials.BoundSecret()
		if bound == "" {
			r.Say(fmt.Sprintf("The credentials in Secret %s are bound to nothing that can be revoked, and work until they expire", secret))
		} else if index := slices.IndexFunc(tokens, func(token Token) bool { return token.Name == bound }); index >= 0 {
			names.Insert(bound).Insert(tokens[index].replaces...)
		}
	}
	return sets.List(names.Intersection(existing))
}

// handOver keeps the Secret's server, which is how the seeds reach the cluster.
func (r Rotation) handOver(ctx context.Context, secret gardenSecret, name, token string) (err error) {
	creds := secret.credentials
	creds.Token, creds.ClientCertificate, creds.ClientKey = token, "", ""
	if secret.Data[naming.KubeconfigKey], err = creds.Kubeconfig(name, ""); err != nil {
		return err
	}
	return r.Garden.Update(ctx, secret.Secret)
}
