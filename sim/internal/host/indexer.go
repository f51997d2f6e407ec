package host

import (
	"cmp"
	"slices"

	toolscache "k8s.io/client-go/tools/cache"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// An indexer lists in an order that the seed picks, and anew for each reconcile.
// The real one's order is that of a Go map, and a fixed order would hide the
// bugs that depend on it.
type indexer struct {
	toolscache.Indexer
	informer *Informer
}

func (x indexer) GetByKey(key string) (any, bool, error) {
	x.note(key)
	return x.Indexer.GetByKey(key)
}

func (x indexer) List() []any { return x.arrange(x.Indexer.List()) }

func (x indexer) ByIndex(index, value string) ([]any, error) {
	objects, err := x.Indexer.ByIndex(index, value)
	return x.arrange(objects), err
}

func (x indexer) note(key string) {
	if h := x.informer.process.host; h.Verbose {
		h.Scheduler.Read(x.informer, key)
	}
}

func (x indexer) arrange(objects []any) []any {
	x.note("")
	p := x.informer.process
	shuffle(objects, schedule.Mix(p.host.Seed, p.reconciles.Load()), keyOf)
	return objects
}

func keyOf(obj any) string {
	key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(obj)
	return key
}

// shuffle puts items in an order that depends on the seed and their keys alone.
// Items with one key keep their order.
func shuffle[T any](items []T, seed uint64, key func(T) string) {
	if len(items) < 2 {
		return
	}
	type ranked struct {
		rank  uint64
		place int
		item  T
	}
	all := make([]ranked, len(items))
	for i, item := range items {
		all[i] = ranked{schedule.Hash(seed, key(item)), i, item}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.place-b.place) })
	for i, r := range all {
		items[i] = r.item
	}
}
