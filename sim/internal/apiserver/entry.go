package apiserver

import (
	"strconv"
	"sync"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An entry is one stored version of an object, with what has been derived from it.
type entry struct {
	codec.Document
	typ     *codec.Type // the one that Object was stored as
	key     store.Key
	version uint64
	time    time.Time

	mu        sync.Mutex
	converted map[*codec.Type]*codec.Document
	farewell  *entry
}

// newEntry takes obj, and gives it the version.
func newEntry(typ *codec.Type, obj kinds.Object, version uint64, now time.Time) *entry {
	obj.SetResourceVersion(formatVersion(version))
	return &entry{Document: codec.Document{Object: obj}, typ: typ, key: keyOf(obj), version: version, time: now}
}

// leaving returns the object as a watcher last sees it, when the next change removes it from the
// store or from the watcher's selection: unchanged, but at the version of that change.
func (e *entry) leaving(version uint64, now time.Time) *entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.farewell == nil {
		e.farewell = newEntry(e.typ, codec.ShallowCopy(e.Object), version, now)
	}
	return e.farewell
}

func (e *entry) conversion(typ *codec.Type) *codec.Document {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.converted[typ]
}

func (e *entry) remember(typ *codec.Type, d *codec.Document) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.converted == nil {
		e.converted = map[*codec.Type]*codec.Document{}
	}
	e.converted[typ] = d
}

func keyOf(obj kinds.Object) store.Key {
	return store.Key{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func formatVersion(version uint64) string {
	return strconv.FormatUint(version, 10)
}
