package host

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	object, exists, err := x.Indexer.GetByKey(key)
	x.note(key, object)
	return object, exists, err
}

func (x indexer) List() []any { return x.arrange(x.Indexer.List()) }

func (x indexer) ByIndex(index, value string) ([]any, error) {
	objects, err := x.Indexer.ByIndex(index, value)
	return x.arrange(objects), err
}

func (x indexer) note(key string, objects ...any) {
	h := x.informer.process.host
	if !h.Verbose {
		return
	}
	var held []metav1.Object
	for _, object := range objects {
		if o, ok := object.(metav1.Object); ok {
			held = append(held, o)
		}
	}
	h.Scheduler.Read(x.informer, key, held)
}

func (x indexer) arrange(objects []any) []any {
	p := x.informer.process
	seed := schedule.Mix(p.host.Seed, p.reconciles.Load())
	shuffle(objects, func(obj any) uint64 {
		if o, ok := obj.(metav1.Object); ok && o.GetNamespace() != "" {
			return schedule.Hash(seed, o.GetNamespace(), "/", o.GetName())
		}
		return schedule.Hash(seed, keyOf(obj))
	})
	x.note("", objects...)
	return objects
}

func keyOf(obj any) string {
	key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(obj)
	return key
}

// shuffle puts items in the order of their ranks. Those with one rank keep theirs.
func shuffle[T any](items []T, rank func(T) uint64) {
	if len(items) < 2 {
		return
	}
	type ranked struct {
		rank  uint64
		place int
	}
	all := make([]ranked, len(items))
	for i, item := range items {
		all[i] = ranked{rank(item), i}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if a.rank == b.rank {
			return a.place - b.place
		}
		return cmp.Compare(a.rank, b.rank)
	})
	before := slices.Clone(items)
	for i, r := range all {
		items[i] = before[r.place]
	}
}
