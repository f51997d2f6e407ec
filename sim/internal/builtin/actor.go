package builtin

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	firstRetry = 5 * time.Millisecond
	// lastRetry caps the backoff. It is shorter than a run's quiet period, so a write that a
	// stopped webhook refused is made before the cluster counts as at rest.
	lastRetry = time.Minute
	// horizon is the longest wait that keeps the cluster busy. It covers a Deployment's default
	// progress deadline, which would otherwise pass in slow runs only.
	horizon = 30 * time.Minute

	// A sync reads all of a key's objects. Past crowd of them their changes are gathered for
	// crowdDelay, or the syncs would cost the square of their number.
	crowd      = 24
	crowdDelay = 250 * time.Millisecond
)

// An Actor is one controller with its queue.
type Actor struct {
	set        *Set
	cache      *cache
	kinds      *resources
	name       string
	writer     apiserver.Writer
	controller controller

	queue   []queuedKey
	queued  map[key]bool
	backoff map[key]time.Duration // of the keys whose last sync failed
}

type queuedKey struct {
	key
	text string
}

func newActor(set *Set, name, manager string) *Actor {
	a := &Actor{set: set, cache: set.cache, kinds: &set.kinds, name: name}
	a.queued, a.backoff = map[key]bool{}, map[key]time.Duration{}
	a.writer = apiserver.Writer{Manager: manager, User: userOf(name), Tag: a}
	return a
}

// Name returns one of Names or OptionalNames.
func (a *Actor) Name() string { return a.name }

// Peek returns the key that Sync would work on, such as "Pod default/web-0", if one is due.
func (a *Actor) Peek() (key string, ok bool) {
	a.set.catchUp()
	if len(a.queue) == 0 || a.set.absorbed < a.set.written {
		return "", false
	}
	return a.queue[0].text, true
}

// Sync works on the first key that is due, if any. Its writes carry the Actor as their Writer's Tag.
// After an error, it tries that key again within a minute.
func (a *Actor) Sync() error {
	if _, ok := a.Peek(); !ok {
		return nil
	}
	k := a.queue[0].key
	a.queue = a.queue[1:]
	delete(a.queued, k)
	a.set.timers.cancel(wakeup{a, k})
	before := a.set.server.Version()
	err := a.controller.sync(k)
	if after := a.set.server.Version(); after > before {
		a.set.written = after
	}
	if err != nil {
		a.retry(k)
	} else {
		delete(a.backoff, k)
	}
	return err
}

func (a *Actor) retry(k key) {
	delay := min(max(2*a.backoff[k], firstRetry), lastRetry)
	a.backoff[k] = delay
	a.set.timers.set(wakeup{a, k}, time.Now().Add(delay), delay < lastRetry)
}

func (a *Actor) enqueue(k key) {
	if !a.queued[k] {
		a.queued[k] = true
		a.queue = append(a.queue, queuedKey{k, k.String()})
	}
}

// enqueueAfter has k synced within delay. A sync of k cancels the wait, so each sync asks anew.
func (a *Actor) enqueueAfter(k key, delay time.Duration) {
	a.set.timers.set(wakeup{a, k}, time.Now().Add(delay), delay <= horizon)
}

// enqueueAt is enqueueAfter for a wait that began at start. Whether it keeps the cluster busy
// depends on its whole length, not on what is left of it, and so is the same in every run.
func (a *Actor) enqueueAt(k key, start time.Time, wait time.Duration) {
	a.set.timers.set(wakeup{a, k}, start.Add(wait), wait <= horizon)
}

// elapsed says whether a wait that began at start is over, and if not has k synced when it is.
func (a *Actor) elapsed(k key, start time.Time, wait time.Duration) bool {
	if time.Since(start) >= wait {
		return true
	}
	a.enqueueAt(k, start, wait)
	return false
}

// enqueueAll queues the objects under a term.
func (a *Actor) enqueueAll(t term) {
	for _, e := range a.cache.find(t) {
		a.enqueue(e.key)
	}
}

// enqueueAmong queues a key for a change to one of its size objects.
func (a *Actor) enqueueAmong(k key, size int) {
	if size > crowd {
		a.enqueueAfter(k, crowdDelay)
	} else {
		a.enqueue(k)
	}
}

// wrote says whether a change is this actor's own.
func (a *Actor) wrote(change *apiserver.Change) bool {
	writer, ok := change.By.Tag.(*Actor)
	return ok && writer == a
}

// enqueueChanged queues the changed object, unless it is gone or the change is this actor's own.
func (a *Actor) enqueueChanged(change *apiserver.Change) {
	switch {
	case change.Type == watch.Deleted:
		a.forget(changedKey(change))
	case !a.wrote(change):
		a.enqueue(changedKey(change))
	}
}

func (a *Actor) forget(k key) {
	a.set.timers.cancel(wakeup{a, k})
	delete(a.backoff, k)
}
