package store_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

var (
	namespaces = rapid.SampledFrom([]string{"a", "a-b", "a0", "ab", "b"})
	keys       = rapid.Custom(func(t *rapid.T) store.Key {
		return store.Key{Namespace: namespaces.Draw(t, "namespace"), Name: rapid.StringMatching(`[x-z][.y]?`).Draw(t, "name")}
	})
)

func path(k store.Key) string { return k.Namespace + "/" + k.Name }

func TestKeysAreInEtcdOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := keys.Draw(t, "a"), keys.Draw(t, "b")
		if got, want := a.Less(b), path(a) < path(b); got != want {
			t.Fatalf("%v.Less(%v) = %v", a, b, got)
		}
	})
}

// A model keeps a whole copy of the table for every version.
type model struct {
	table  *store.Table[uint64]
	limit  int
	states []map[store.Key]uint64
}

func (m *model) version() uint64 { return uint64(len(m.states) - 1) }

func (m *model) remembered(t *rapid.T) uint64 {
	return rapid.Uint64Range(m.table.Oldest(), m.version()).Draw(t, "version")
}

func (m *model) Write(t *rapid.T) {
	key, state, version := keys.Draw(t, "key"), maps.Clone(m.states[m.version()]), m.version()+1
	if _, exists := state[key]; exists && rapid.Bool().Draw(t, "remove") {
		delete(state, key)
		m.table.Set(key, nil, version, 1)
	} else {
		state[key] = version
		m.table.Set(key, &version, version, 1)
	}
	m.states = append(m.states, state)
}

func (m *model) ReadThePast(t *rapid.T) {
	version := m.remembered(t)
	r := store.Range{Namespace: rapid.OneOf(rapid.Just(""), namespaces).Draw(t, "in"), After: rapid.OneOf(rapid.Just(store.Key{}), keys).Draw(t, "after")}
	var got, want []uint64
	for value := range m.table.At(version, r) {
		got = append(got, *value)
	}
	for _, key := range slices.SortedFunc(maps.Keys(m.states[version]), func(a, b store.Key) int { return strings.Compare(path(a), path(b)) }) {
		if (r.Namespace == "" || key.Namespace == r.Namespace) && path(key) > path(r.After) {
			want = append(want, m.states[version][key])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (m *model) ReplayHistory(t *rapid.T) {
	version := m.remembered(t)
	state := maps.Clone(m.states[version])
	for _, event := range m.table.Since(version) {
		if version++; event.Version != version || valueOf(event.Old) != state[event.Key] {
			t.Fatalf("event %+v does not follow version %d", event, version-1)
		}
		if state[event.Key] = valueOf(event.New); event.New == nil {
			delete(state, event.Key)
		}
	}
	if !maps.Equal(state, m.states[m.version()]) {
		t.Fatalf("the history leads to %v, not to %v", state, m.states[m.version()])
	}
}

func (m *model) Check(t *rapid.T) {
	now := m.states[m.version()]
	for key, want := range now {
		if got := valueOf(m.table.Get(key)); got != want {
			t.Fatalf("Get(%v) = %d, want %d", key, got, want)
		}
	}
	if m.table.Len() != len(now) {
		t.Fatalf("Len() = %d, want %d", m.table.Len(), len(now))
	}
	kept, all := len(m.table.Since(0)), len(m.states)-1
	if m.limit == 0 && kept != all || m.limit > 0 && (kept < min(m.limit, all) || kept >= 2*m.limit) {
		t.Fatalf("%d of %d events are kept under the limit %d", kept, all, m.limit)
	}
}

func valueOf(p *uint64) uint64 {
	if p == nil {
		return 0
	}
	return *p
}

func TestTableAgreesWithACopyOfEveryVersion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{limit: rapid.IntRange(0, 6).Draw(t, "limit"), states: []map[store.Key]uint64{{}}}
		m.table = store.NewTable[uint64](0, m.limit)
		for range rapid.IntRange(0, 60).Draw(t, "writes before") {
			m.Write(t)
		}
		t.Repeat(rapid.StateMachineActions(m))
	})
}
