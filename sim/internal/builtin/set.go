package builtin

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// A Set is the built-in controllers of one cluster. Observe, PassTime, CrashPod and StartNodeControllers
// may be called from any goroutine, also during a Sync. All other methods, those of its actors too, need one caller at a time.
type Set struct {
	server *apiserver.Server
	config Config
	kinds  resources
	cache  *cache
	timers timers
	actors []*Actor
	// No actor moves until the cache, at version absorbed, holds the last sync's writes, at version
	// written. It lags only while another goroutine is reporting the server's changes.
	absorbed, written uint64

	mu       sync.Mutex
	observed []apiserver.Change // not yet in the cache
	posted   []func()           // to be called once the cache holds them
}

// New makes the objects that a new cluster has, such as its nodes, and takes in all that the server
// holds. From then on the caller must forward every change to Observe. The config must be valid.
func New(server *apiserver.Server, config Config) *Set {
	s := &Set{server: server, config: config, kinds: findResources(server), cache: newCache()}
	for _, entry := range config.chosen() {
		s.add(entry)
	}
	each(s, founder.found)
	s.takeInStore()
	return s
}

func (s *Set) add(entry registration) *Actor {
	a := newActor(s, entry.name, entry.manager)
	a.controller = entry.build(a)
	s.actors = append(s.actors, a)
	return a
}

// StartNodeControllers adds those of NodeLifecycle, TaintEviction and Drain that are named, unless
// they run already or are disabled. They follow the others in Actors, from the next call of Due.
func (s *Set) StartNodeControllers(names ...string) {
	s.post(func() {
		for _, entry := range optional {
			if slices.Contains(names, entry.name) && !s.config.enables(entry.name) && !slices.Contains(s.config.Disabled, entry.name) {
				s.config.Enable = append(slices.Clip(s.config.Enable), entry.name)
				a := s.add(entry)
				for _, e := range s.cache.find(allOf(s.kinds.node)) {
					a.controller.observe(&apiserver.Change{Type: watch.Added, Resource: e.resource, New: e.obj})
				}
			}
		}
	})
}

// takeInStore fills the cache before any controller looks at it, so that no owner seems to be missing.
// The changes that it makes up have version 0.
func (s *Set) takeInStore() {
	var stored []apiserver.Change
	for _, resource := range s.server.Resources() {
		for _, obj := range s.server.List(resource, "") {
			stored = append(stored, apiserver.Change{Type: watch.Added, Resource: resource, New: obj})
		}
	}
	for i := range stored {
		s.cache.apply(&stored[i])
	}
	for i := range stored {
		s.announce(&stored[i])
	}
}

// Observe notes a stored change. It writes nothing.
func (s *Set) Observe(change apiserver.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observed = append(s.observed, change)
}

// post has call made at a moment when no sync is under way.
func (s *Set) post(call func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = append(s.posted, call)
}

// tell posts a call of the running controllers of type T.
func tell[T any](s *Set, call func(T)) {
	s.post(func() { each(s, call) })
}

// each calls the running controllers of type T.
func each[T any](s *Set, call func(T)) {
	for _, a := range s.actors {
		if c, ok := a.controller.(T); ok {
			call(c)
		}
	}
}

// Actors returns the controllers that run, in a fixed order.
func (s *Set) Actors() []*Actor { return s.actors }

// Due says whether any actor has a key that is due. It is cheaper than asking each.
func (s *Set) Due() bool {
	s.catchUp()
	return slices.ContainsFunc(s.actors, func(a *Actor) bool { return len(a.queue) > 0 })
}

// NextWake returns the time at which the next key falls due, if any waits.
func (s *Set) NextWake() (time.Time, bool) {
	s.absorbChanges()
	return s.timers.next()
}

// Busy says whether a pending timer will lead to a lasting change, such as a Pod becoming ready.
// Timers further off than half an hour do not count, nor do retries that have failed for a minute.
func (s *Set) Busy() bool {
	s.absorbChanges()
	return s.timers.awaited > 0
}

// catchUp queues the keys that changes and the clock have made due.
func (s *Set) catchUp() {
	s.absorbChanges()
	s.timers.fire()
}

func (s *Set) absorbChanges() {
	s.mu.Lock()
	changes, posted := s.observed, s.posted
	s.observed, s.posted = nil, nil
	s.mu.Unlock()
	for i := range changes {
		s.cache.apply(&changes[i])
		s.announce(&changes[i])
		s.absorbed = changes[i].Version
	}
	for _, call := range posted {
		call()
	}
}

func (s *Set) announce(change *apiserver.Change) {
	for _, a := range s.actors {
		a.controller.observe(change)
	}
}
