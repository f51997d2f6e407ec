package replicas

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
)

// expectationTimeout bounds the wait for a Pod that the cache may never show,
// because it came and went while the watch was down.
const expectationTimeout = time.Minute

// An outcome says whether a pool's cached Pods can be trusted.
type outcome int

const (
	met     outcome = iota // the cache shows every write
	unmet                  // the cache is behind
	unknown                // only the server can tell
)

// expectations remember, for each pool, the writes that the Pod cache has yet to show.
type expectations interface {
	created(pool cache.ObjectName, pod *corev1.Pod)
	deleted(pool cache.ObjectName, pod *corev1.Pod)
	// exactly expects the cached Pods to become the stored ones.
	exactly(pool cache.ObjectName, stored, cached []*corev1.Pod)
	// forget makes the pool's outcome unknown, as it is after a start.
	forget(pool cache.ObjectName)
	check(pool cache.ObjectName, cached []*corev1.Pod) outcome
}

type pendingWrites struct {
	mu    sync.Mutex
	pools map[cache.ObjectName]*pending
}

type pending struct {
	creates, deletes sets.Set[types.UID]
	since            time.Time
}

func newPendingWrites() *pendingWrites {
	return &pendingWrites{pools: map[cache.ObjectName]*pending{}}
}

func (w *pendingWrites) created(pool cache.ObjectName, pod *corev1.Pod) {
	w.edit(pool, func(p *pending) { p.creates.Insert(pod.UID) })
}

func (w *pendingWrites) deleted(pool cache.ObjectName, pod *corev1.Pod) {
	w.edit(pool, func(p *pending) { p.deletes.Insert(pod.UID) })
}

func (w *pendingWrites) exactly(pool cache.ObjectName, stored, cached []*corev1.Pod) {
	w.edit(pool, func(p *pending) { p.creates, p.deletes = uids(stored), uids(cached).Difference(uids(stored)) })
}

func (w *pendingWrites) edit(pool cache.ObjectName, change func(*pending)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pools[pool] == nil {
		w.pools[pool] = &pending{}
	}
	change(w.pools[pool])
	w.pools[pool].since = time.Now()
}

func (w *pendingWrites) forget(pool cache.ObjectName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pools, pool)
}

func (w *pendingWrites) check(pool cache.ObjectName, cached []*corev1.Pod) outcome {
	w.mu.Lock()
	defer w.mu.Unlock()
	p, ok := w.pools[pool]
	if !ok {
		return unknown
	}
	seen := uids(cached)
	p.creates, p.deletes = p.creates.Difference(seen), p.deletes.Intersection(seen)
	switch {
	case p.creates.Len()+p.deletes.Len() == 0:
		return met
	case time.Since(p.since) < expectationTimeout:
		return unmet
	default:
		return unknown
	}
}

func uids(pods []*corev1.Pod) sets.Set[types.UID] {
	set := make(sets.Set[types.UID], len(pods))
	for _, pod := range pods {
		set.Insert(pod.UID)
	}
	return set
}

// noExpectations always trusts the cache.
type noExpectations struct{}

func (noExpectations) created(cache.ObjectName, *corev1.Pod)                  {}
func (noExpectations) deleted(cache.ObjectName, *corev1.Pod)                  {}
func (noExpectations) exactly(cache.ObjectName, []*corev1.Pod, []*corev1.Pod) {}
func (noExpectations) forget(cache.ObjectName)                                {}
func (noExpectations) check(cache.ObjectName, []*corev1.Pod) outcome          { return met }
