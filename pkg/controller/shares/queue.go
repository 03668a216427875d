// Package shares divides a controller's workers among provider clusters, so that the shoots of a slow one hold up no others.
package shares

import (
	"slices"
	"sort"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// MaxBackOff is the longest that a shoot waits for its next attempt. By default it would be a quarter of an hour.
const MaxBackOff = 30 * time.Second

// WorkersFor returns how many workers a controller needs to give a lone provider cluster this many.
func WorkersFor(share int) int {
	return 2 * share
}

// Queue gives a provider cluster another worker only while it holds fewer than are free. So one cluster takes at most half of
// them, a second at most half of the rest, and some are left for the next.
type Queue struct {
	priorityqueue.PriorityQueue[reconcile.Request]
	workers   int
	clusterOf func(reconcile.Request) string
	isSilent  func(cluster string) bool

	mutex sync.Mutex
	// holders has the cluster of each request that has a worker, or has been promised one.
	holders  map[reconcile.Request]string
	clusters map[string]*share
}

type share struct {
	held int
	// waiting are out of the underlying queue until a worker is theirs, in the order of priority and then of arrival.
	waiting []waiter
}

type waiter struct {
	request  reconcile.Request
	priority int
}

// NewQueue wraps the queue of a controller with that many workers. clusterOf may be slow.
func NewQueue(
	queue priorityqueue.PriorityQueue[reconcile.Request], workers int, clusterOf func(reconcile.Request) string, isSilent func(cluster string) bool,
) *Queue {
	return &Queue{
		PriorityQueue: queue, workers: workers, clusterOf: clusterOf, isSilent: isSilent,
		holders: map[reconcile.Request]string{}, clusters: map[string]*share{},
	}
}

// AddWithOpts skips the short back-offs for a cluster that does not answer. Its shoots fail at once, and each attempt writes to the seed.
func (q *Queue) AddWithOpts(options priorityqueue.AddOpts, requests ...reconcile.Request) {
	if options.RateLimited && len(requests) == 1 {
		q.mutex.Lock()
		cluster := q.holders[requests[0]]
		q.mutex.Unlock()
		if q.isSilent(cluster) {
			options.RateLimited, options.After = false, wait.Jitter(MaxBackOff/2, 1)
		}
	}
	q.PriorityQueue.AddWithOpts(options, requests...)
}

// Get is GetWithPriority without the priority.
func (q *Queue) Get() (reconcile.Request, bool) {
	request, _, shutDown := q.GetWithPriority()
	return request, shutDown
}

// GetWithPriority returns the next request whose cluster may have a worker.
func (q *Queue) GetWithPriority() (reconcile.Request, int, bool) {
	for {
		request, priority, shutDown := q.PriorityQueue.GetWithPriority()
		if shutDown || q.admit(waiter{request, priority}, q.clusterOf(request)) {
			return request, priority, shutDown
		}
		q.PriorityQueue.Done(request)
	}
}

// admit gives the request a worker, or a place among the waiting.
func (q *Queue) admit(next waiter, cluster string) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if _, isPromised := q.holders[next.request]; isPromised {
		return true
	}
	for name, other := range q.clusters { // its credentials may have led elsewhere when it came first
		if at := slices.IndexFunc(other.waiting, func(earlier waiter) bool { return earlier.request == next.request }); at >= 0 {
			if other.waiting[at].priority >= next.priority {
				return false
			}
			other.waiting, cluster = slices.Delete(other.waiting, at, at+1), name
		}
	}
	own := q.clusters[cluster]
	if own == nil {
		own = &share{}
		q.clusters[cluster] = own
	}
	if !q.hasRoom(own) {
		behind := sort.Search(len(own.waiting), func(i int) bool { return own.waiting[i].priority < next.priority })
		own.waiting = slices.Insert(own.waiting, behind, next)
		return false
	}
	own.held++
	q.holders[next.request] = cluster
	return true
}

func (q *Queue) hasRoom(own *share) bool {
	return own.held < q.workers-len(q.holders)
}

// Done frees the request's worker, and promises what is free to the waiting clusters that hold the fewest.
func (q *Queue) Done(request reconcile.Request) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.PriorityQueue.Done(request)
	cluster := q.holders[request]
	delete(q.holders, request)
	own := q.clusters[cluster]
	if own.held--; own.held == 0 && len(own.waiting) == 0 {
		delete(q.clusters, cluster)
	}
	for cluster, next := q.neediest(); next != nil && q.hasRoom(next); cluster, next = q.neediest() {
		first := next.waiting[0]
		next.waiting, next.held, q.holders[first.request] = next.waiting[1:], next.held+1, cluster
		q.PriorityQueue.AddWithOpts(priorityqueue.AddOpts{Priority: &first.priority}, first.request)
	}
}

// neediest returns the cluster that holds the fewest workers of those that wait for one, if there is any.
func (q *Queue) neediest() (name string, found *share) {
	for cluster, candidate := range q.clusters {
		if len(candidate.waiting) > 0 && (found == nil || candidate.held < found.held) {
			name, found = cluster, candidate
		}
	}
	return name, found
}
