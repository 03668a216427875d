package healthcheck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// shownProblems is how many problems of one kind a condition names.
const shownProblems = 3

// problem is something that a check has found.
type problem struct {
	detail string
	codes  []gardencorev1beta1.ErrorCode
}

// subject is the shoot that one run looks at. What is costly is fetched once, and only if it is needed.
type subject struct {
	actuation.Access
	worker *extensionsv1alpha1.Worker
	// machines are the cache's own objects, which must not be changed.
	machines []machinev1alpha1.Machine
	cluster  func() (*extensionscontroller.Cluster, error)
	scope    func() (*providercluster.Scope, error)
}

// finder looks for one kind of problem.
type finder struct {
	find func(context.Context, subject) ([]problem, error)
	// restsFor is how long it does not look again after it has found nothing, unless the shoot is reconciled.
	restsFor time.Duration
	// followsMachines ends that rest also when a Machine changes.
	followsMachines bool
}

// workerCheck is the one of Gardener's health checks that runs all finders.
type workerCheck struct {
	actuation.Access
	finders []finder
	// resting holds the state of the shoot at which a finder found nothing.
	resting *utilcache.Expiring
}

type restKey struct {
	worker types.UID
	finder int
}

func (workerCheck) SetLoggerSuffix(string, string) {}

func (c workerCheck) Check(ctx context.Context, key types.NamespacedName) (*healthcheck.SingleCheckResult, error) {
	s, state, err := c.subjectOf(ctx, key)
	if err != nil {
		return nil, err
	}
	var details []string
	var failure error
	var hasFailed bool
	errorCodes := sets.New[gardencorev1beta1.ErrorCode]()
	for i, finder := range c.finders {
		restKey, state := restKey{s.worker.UID, i}, state
		if !finder.followsMachines {
			state.machines = 0
		}
		if restingAt, _ := c.resting.Get(restKey); restingAt == state || hasFailed {
			continue
		}
		c.resting.Delete(restKey)
		problems, err := finder.find(ctx, s)
		hasFailed = err != nil // the others would only repeat that the credentials or the provider cluster do not work
		switch class := errorclass.Of(err); {
		case err == nil && len(problems) == 0 && finder.restsFor > 0:
			c.resting.Set(restKey, state, finder.restsFor)
		case err == nil:
		case class != errorclass.Unclassified && class != errorclass.Transient: // as an error, it would lose its code
			problems = append(problems, problem{err.Error(), class.GardenerCodes()})
		default:
			failure = err
		}
		for n, found := range problems {
			if errorCodes.Insert(found.codes...); n < shownProblems {
				details = append(details, bounded.Text(found.detail, bounded.MaxMessageBytes/2))
			}
		}
		if len(problems) > shownProblems {
			details = append(details, fmt.Sprintf("%d more problems", len(problems)-shownProblems))
		}
	}
	switch {
	case len(details) == 0 && failure != nil:
		return nil, failure
	case len(details) == 0:
		return &healthcheck.SingleCheckResult{Status: gardencorev1beta1.ConditionTrue}, nil
	case failure != nil:
		details = append(details, bounded.Text(failure.Error(), bounded.MaxMessageBytes/2))
	}
	return &healthcheck.SingleCheckResult{
		Status: gardencorev1beta1.ConditionFalse, Detail: strings.Join(details, ". "), Codes: sets.List(errorCodes),
	}, nil
}

// subjectOf reads from the cache alone.
func (c workerCheck) subjectOf(ctx context.Context, key types.NamespacedName) (subject, shootState, error) {
	s, cluster, machines := subject{Access: c.Access, worker: &extensionsv1alpha1.Worker{}}, &extensionsv1alpha1.Cluster{}, &machinev1alpha1.MachineList{}
	if err := errors.Join(
		c.SeedClient.Get(ctx, key, s.worker),
		c.SeedClient.Get(ctx, client.ObjectKey{Name: key.Namespace}, cluster, client.UnsafeDisableDeepCopy),
		c.SeedClient.List(ctx, machines, client.InNamespace(key.Namespace), client.UnsafeDisableDeepCopy),
	); err != nil {
		return subject{}, shootState{}, err
	}
	s.machines = machines.Items
	s.cluster = sync.OnceValues(func() (*extensionscontroller.Cluster, error) {
		return extensionscontroller.GetCluster(ctx, c.SeedClient, key.Namespace)
	})
	s.scope = sync.OnceValues(func() (*providercluster.Scope, error) {
		cluster, err := s.cluster()
		if err != nil {
			return nil, err
		}
		return c.Scope(ctx, s.worker.Spec.SecretRef, cluster)
	})
	return s, stateOf(s.worker, cluster, s.machines), nil
}
