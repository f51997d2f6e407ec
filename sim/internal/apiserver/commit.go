package apiserver

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// errOvertaken says that the object changed while a write was being prepared.
var errOvertaken = errors.New("another write came first")

// commit replaces the entry old, which is nil for a create, with an object in the storage version,
// which is nil for a removal. It returns the new entry, or the last state of a removed object.
func (c *call) commit(old *entry, obj kinds.Object) (*entry, error) {
	s := c.server
	stored, err := s.apply(c, old, obj)
	if err != nil {
		return nil, err
	}
	if old != nil {
		s.state.Release(old.Object, obj)
	}
	s.report()
	s.followUp(c.family, stored, obj == nil)
	return stored, nil
}

func (s *Server) apply(c *call, old *entry, obj kinds.Object) (*entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	table, key := s.table(c.family.name), store.Key{Namespace: c.namespace, Name: c.name}
	if table.Get(key) != old {
		return nil, errOvertaken
	}
	version, now := s.Version()+1, time.Now()
	change := Change{Type: watch.Added, Resource: c.family.resource, Version: version, Time: now, By: c.by, Verb: c.verb, Subresource: c.subresource}
	if old != nil {
		change.Type, change.Old = watch.Modified, old.Object
	}
	var stored *entry
	if obj == nil {
		change.Type, stored = watch.Deleted, old.leaving(version, now)
		table.Set(key, nil, version, 1)
	} else {
		stored = newEntry(c.family.storage.typ, obj, version, now)
		table.Set(key, stored, version, s.weigh(stored))
	}
	change.New = stored.Object
	s.version.Store(version)
	s.reconfigure(&change)
	if s.config.OnChange != nil {
		s.unreported = append(s.unreported, change)
	}
	return stored, nil
}

// weigh counts a large object as several events, so that a limited history is limited in memory too.
func (s *Server) weigh(e *entry) int {
	const bytesPerEvent = 8 << 10
	if s.config.HistoryLimit == 0 {
		return 1
	}
	return 1 + e.Size()/bytesPerEvent
}

// report passes changes to OnChange. If another call is already doing so, it leaves them to that one.
func (s *Server) report() {
	s.mu.Lock()
	if s.reporting {
		s.mu.Unlock()
		return
	}
	s.reporting = true
	reported := 0
	defer func() {
		s.unreported, s.reporting = append(s.unreported[:0], s.unreported[reported:]...), false
		s.mu.Unlock()
	}()
	for reported < len(s.unreported) {
		reported++
		s.reportUnlocked(s.unreported[reported-1])
	}
}

func (s *Server) reportUnlocked(change Change) {
	s.mu.Unlock()
	defer s.mu.Lock()
	s.config.OnChange(change)
}

// reconfigure keeps what is served, and who admits it, in step with the store. The lock is held.
func (s *Server) reconfigure(change *Change) {
	switch change.Resource.GVR.GroupResource() {
	case crds:
		s.catalog.Store(s.catalog.Load().after(change))
	case mutatingWebhooks, validatingWebhooks:
		s.hooks.Store(newChain(s.objectsLocked(mutatingWebhooks, ""), s.objectsLocked(validatingWebhooks, "")))
	case admissionPolicies, policyBindings:
		s.bindPolicies()
	case apiServices:
		s.findDelegates()
	}
}
