package shares

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// run starts a controller's workers on a queue in which a request's namespace is its cluster.
func run(t *testing.T, share int, work func(reconcile.Request)) *Queue {
	queue := NewQueue(priorityqueue.New[reconcile.Request](""), WorkersFor(share), func(request reconcile.Request) string { return request.Namespace },
		func(cluster string) bool { return cluster == "silent" })
	var workers sync.WaitGroup
	for range WorkersFor(share) {
		workers.Go(func() {
			for request, shutDown := queue.Get(); !shutDown; request, shutDown = queue.Get() {
				work(request)
				queue.Done(request)
			}
		})
	}
	t.Cleanup(func() { queue.ShutDown(); workers.Wait() })
	return queue
}

func shoot(cluster string, number int) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: cluster, Name: fmt.Sprint(number)}}
}

func TestClustersThatHangLeaveWorkersForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mutex sync.Mutex
		started, isBack := map[string]int{}, make(chan struct{})
		queue := run(t, 100, func(request reconcile.Request) {
			mutex.Lock()
			started[request.Namespace]++
			mutex.Unlock()
			if request.Namespace != "working" {
				<-isBack
			}
		})
		for _, cluster := range []string{"first", "second", "third", "working"} {
			for i := range 2 * 200 { // a request that waits is not doubled
				queue.Add(shoot(cluster, i/2))
				synctest.Wait()
			}
		}
		assert.Equal(t, map[string]int{"first": 100, "second": 50, "third": 25, "working": 400}, started)

		close(isBack)
		synctest.Wait()
		// Those that were running when they were added again run twice.
		require.Equal(t, map[string]int{"first": 300, "second": 250, "third": 225, "working": 400}, started)
		require.Empty(t, queue.clusters)
		require.Empty(t, queue.holders)
	})
}

func TestAFreshRequestPassesThoseOfARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := make(chan string)
		queue := run(t, 1, func(request reconcile.Request) { started <- request.Name })
		for _, added := range [][2]int{{0, handler.LowPriority}, {1, handler.LowPriority}, {2, handler.LowPriority}, {3, 0}, {2, 0}, {3, handler.LowPriority}} {
			queue.AddWithOpts(priorityqueue.AddOpts{Priority: &added[1]}, shoot("cluster", added[0]))
			synctest.Wait()
		}
		require.Equal(t, []string{"0", "3", "2", "1"}, []string{<-started, <-started, <-started, <-started})
	})
}

func TestTheShootsOfASilentClusterAreRetriedSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue *Queue
		attempts := map[string]*atomic.Int32{"silent": {}, "failing": {}}
		queue = run(t, 1, func(request reconcile.Request) {
			attempts[request.Namespace].Add(1)
			queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true}, request)
		})
		queue.Add(shoot("silent", 0))
		queue.Add(shoot("failing", 0))
		time.Sleep(MaxBackOff/2 - time.Second)
		require.EqualValues(t, 1, attempts["silent"].Load())
		require.Greater(t, attempts["failing"].Load(), int32(5))
		time.Sleep(MaxBackOff/2 + time.Second)
		require.EqualValues(t, 2, attempts["silent"].Load())
	})
}

func TestEveryRequestIsServedAndNoneTwiceAtOnce(t *testing.T) {
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			random, share := rand.New(rand.NewPCG(seed, 0)), 1+int(seed%4)
			var mutex sync.Mutex
			pending, running, held := map[reconcile.Request]bool{}, map[reconcile.Request]bool{}, map[string]int{}
			queue := run(t, share, func(request reconcile.Request) {
				mutex.Lock()
				delete(pending, request)
				held[request.Namespace]++
				assert.False(t, running[request], "seed %d", seed)
				assert.LessOrEqual(t, held[request.Namespace], share, "seed %d", seed)
				running[request] = true
				pause := time.Duration(random.IntN(50)) * time.Second
				mutex.Unlock()
				time.Sleep(pause)
				mutex.Lock()
				defer mutex.Unlock()
				running[request] = false
				held[request.Namespace]--
			})
			for range 300 {
				mutex.Lock()
				request, pause := shoot(fmt.Sprint(random.IntN(5)), random.IntN(10)), time.Duration(random.IntN(3))*time.Second
				pending[request] = true
				mutex.Unlock()
				queue.Add(request)
				time.Sleep(pause)
			}
			time.Sleep(24 * time.Hour)
			require.Empty(t, pending, "seed %d", seed)
			require.Empty(t, queue.clusters, "seed %d", seed)
		})
	}
}
