package healthcheck

import (
	"context"
	"errors"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

var workerKey = client.ObjectKey{Namespace: "shoot", Name: "worker"}

func seedWithAShoot() client.Client {
	return fake.NewClientBuilder().WithScheme(gardenerkubernetes.SeedScheme).WithObjects(
		&extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: workerKey.Namespace}},
		&extensionsv1alpha1.Worker{ObjectMeta: metav1.ObjectMeta{Namespace: workerKey.Namespace, Name: workerKey.Name}},
	).Build()
}

func TestFindersRestWhileNothingChanges(t *testing.T) {
	const syncPeriod = 30 * time.Second
	seed, clock := seedWithAShoot(), clocktesting.NewFakeClock(time.Now())
	check := workerCheck{Access: actuation.Access{SeedClient: seed}, finders: finders(syncPeriod), resting: utilcache.NewExpiringWithClock(clock)}
	var looks []int
	var found []problem
	for i := range check.finders {
		check.finders[i].find = func(context.Context, subject) ([]problem, error) { looks[i]++; return found, nil }
	}
	// looksIn returns how often each finder looks: at Machines, VMs, the config, the Role, and volumes.
	looksIn := func(runs int) []int {
		looks = make([]int, len(check.finders))
		for range runs {
			_, err := check.Check(t.Context(), workerKey)
			require.NoError(t, err)
			clock.Step(syncPeriod)
		}
		return looks
	}
	require.Equal(t, []int{120, 30, 2, 1, 1}, looksIn(120), "in an hour")
	require.Equal(t, []int{1, 1, 1, 0, 0}, looksIn(1))

	require.NoError(t, seed.Create(t.Context(), &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: workerKey.Namespace, Name: "new"}}))
	require.Equal(t, []int{2, 1, 0, 0, 0}, looksIn(2), "with a new Machine")

	worker := &extensionsv1alpha1.Worker{}
	require.NoError(t, seed.Get(t.Context(), workerKey, worker))
	worker.Annotations, found = map[string]string{v1beta1constants.GardenerTimestamp: "later"}, []problem{{detail: "something"}}
	require.NoError(t, seed.Update(t.Context(), worker))
	require.Equal(t, []int{3, 3, 3, 3, 3}, looksIn(3), "after a reconcile, and while they find something")
}

func TestAFailureIsReportedOnceAndHidesNoProblem(t *testing.T) {
	revoked, unreachable := errorclass.Errorf(errorclass.Unauthenticated, "revoked"), errors.New("unreachable")
	run := func(problems []problem, failure error) (string, []gardencorev1beta1.ErrorCode, error) {
		fail := finder{find: func(context.Context, subject) ([]problem, error) { return nil, failure }}
		result, err := workerCheck{
			Access: actuation.Access{SeedClient: seedWithAShoot()}, resting: utilcache.NewExpiring(),
			finders: []finder{{find: func(context.Context, subject) ([]problem, error) { return problems, nil }}, fail, fail},
		}.Check(t.Context(), workerKey)
		if err != nil {
			return "", nil, err
		}
		return result.Detail, result.Codes, nil
	}
	detail, codes, _ := run(nil, revoked)
	require.Equal(t, "revoked", detail)
	require.Equal(t, errorclass.Unauthenticated.GardenerCodes(), codes)

	_, _, err := run(nil, unreachable)
	require.Equal(t, unreachable, err)

	detail, _, _ = run([]problem{{detail: "a"}, {detail: "b"}, {detail: "c"}, {detail: "d"}, {detail: "e"}}, unreachable)
	require.Equal(t, "a. b. c. 2 more problems. unreachable", detail)
}

func TestADeletedShootLeavesTheQueue(t *testing.T) {
	queue := withoutDeletedShoots(t.Context(), seedWithAShoot(),
		func(name string, _ workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			return priorityqueue.New[reconcile.Request](name)
		})("test", nil).(priorityqueue.PriorityQueue[reconcile.Request])
	defer queue.ShutDown()
	queue.AddWithOpts(priorityqueue.AddOpts{}, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "deleted"}}, reconcile.Request{NamespacedName: workerKey})
	next, _, _ := queue.GetWithPriority()
	require.Equal(t, workerKey, next.NamespacedName)
	require.Zero(t, queue.Len())
}
