// Package probe boots a throw-away VM for each pool of a Shoot, and says how far it gets.
package probe

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// Options are the user's choices.
type Options struct {
	// Pools are the ones to try; none means all.
	Pools []string
	// URL, if set, is what each guest tries to reach.
	URL *url.URL
	// StepTimeout bounds each step up to the boot, and GuestTimeout the wait for the guest's report.
	StepTimeout, GuestTimeout time.Duration
	// Progress is told of each step that has ended, from several goroutines.
	Progress func(pool string, step Step)
}

// Probe is one run for one Shoot. It owns its objects as a shoot of its own does, so it never touches those of the real one.
type Probe struct {
	Options
	shoot *shootpkg.Shoot
	scope *providercluster.Scope
	// unread are the shared networks whose definitions the credentials may not read.
	unread []string
}

// New makes no request.
func New(api *providercluster.Client, shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, options Options) (*Probe, error) {
	own := shoot.DeepCopy()
	own.Status.TechnicalID, own.Status.UID = "probe-"+utilrand.String(8), uuid.NewUUID()
	resolved, errs := validation.Resolve(own, profile, api.Namespace())
	if len(errs) > 0 {
		return nil, fmt.Errorf("the Shoot does not work under another name, which a probe needs: %w", errorclass.Invalid(errs))
	}
	resolved.Pools = slices.DeleteFunc(resolved.Pools, func(pool *shootpkg.Pool) bool {
		return len(options.Pools) > 0 && !slices.Contains(options.Pools, pool.Name)
	})
	return &Probe{Options: options, shoot: resolved, scope: &providercluster.Scope{Client: api, Owner: resolved.Owner}}, nil
}

// Owner is what the probe's objects are labelled with.
func (p *Probe) Owner() v1alpha1.Owner {
	return p.shoot.Owner
}

// Run tries all pools at once. If ctx ends, the steps under way count as not reached. The caller must call Remove.
func (p *Probe) Run(ctx context.Context) []Result {
	started, err := time.Now(), p.prepare(ctx)
	results := make([]Result, len(p.shoot.Pools))
	var group sync.WaitGroup
	for i, pool := range p.shoot.Pools {
		group.Go(func() {
			trial := newTrial(p, pool, started)
			if trial.conclude(ctx, Networks, "", err) {
				trial.run(ctx)
			}
			results[i] = trial.Result
		})
	}
	group.Wait()
	return results
}

// Remove deletes all that the probe has made, and returns once it is gone or ctx ends.
func (p *Probe) Remove(ctx context.Context) error {
	return p.scope.RemoveAll(ctx)
}

// prepare looks for the shared networks, and creates what the pools have in common.
func (p *Probe) prepare(ctx context.Context) error {
	for _, network := range p.shoot.AllNetworks() {
		if err := p.findNetwork(ctx, network); err != nil {
			return err
		}
		if network.ClaimNamespace == "" {
			continue
		}
		if _, err := p.scope.ClaimsIn(ctx, network.ClaimNamespace); err != nil {
			return err
		}
		p.scope = p.scope.ClaimingIn(network.ClaimNamespace)
	}
	for _, object := range desiredpool.SharedObjects(p.shoot) {
		if ctx.Err() != nil {
			break
		}
		// A request that was cut off might still create its object after Remove has looked.
		if err := p.scope.Create(context.WithoutCancel(ctx), object); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// findNetwork asks what KubeVirt does not: since v1.9, a VM with a missing network just never starts.
func (p *Probe) findNetwork(ctx context.Context, network v1alpha1.NetworkStatus) error {
	if shootnetworks.IsTenantNetwork(network) {
		return nil
	}
	switch found, err := p.scope.Read(ctx, shootnetworks.Definition(network), &multusv1.NetworkAttachmentDefinition{}); {
	case errorclass.Of(err) == errorclass.Unauthorized:
		p.unread = append(p.unread, network.Name)
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("there is no NetworkAttachmentDefinition %s; create it, or correct the network's name", network.Name)
	}
	return nil
}
