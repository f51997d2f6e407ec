package trace

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// FirstDifference describes the first move at which two traces differ, or returns "".
func FirstDifference(a, b []*Entry) string {
	first, second := moves(a), moves(b)
	for i := range max(len(first), len(second)) {
		if i >= min(len(first), len(second)) || !same(first[i], second[i]) {
			return fmt.Sprintf("move %d was %s in one run and %s in the other; %s", i+1, describe(first, i), describe(second, i), likelyCause(first, second, i))
		}
	}
	return ""
}

func same(a, b *Entry) bool {
	return a.Name == b.Name && a.Object.Name == b.Object.Name && a.At == b.At && a.Code == b.Code
}

func likelyCause(first, second []*Entry, i int) string {
	if i >= min(len(first), len(second)) {
		return "the likely cause is state that outlives a run, and that BeforeRun does not reset"
	}
	switch a, b := first[i], second[i]; {
	case a.Name == b.Name && a.Object == b.Object && a.At != b.At:
		return "the likely cause is jitter from a source that is not seeded, such as math/rand/v2"
	case a.Kind == Request && b.Kind == Request && a.Reconcile != nil && b.Reconcile != nil:
		return "the likely cause is a reconciler that ranges over a map, or draws random names"
	default:
		return "the likely cause is a random value, map order, or racing goroutines as inside an informer that is not a manager's"
	}
}

func moves(entries []*Entry) []*Entry {
	var kept []*Entry
	for _, e := range entries {
		if e.IsMove() {
			kept = append(kept, e)
		}
	}
	return kept
}

func describe(moves []*Entry, i int) string {
	if i >= len(moves) {
		return "the end"
	}
	e := moves[i]
	if e.Kind == Request {
		return fmt.Sprintf("%q (%s, answered %d at %s)", e.Name, e.Object, e.Code, e.At)
	}
	return fmt.Sprintf("%q (at %s)", e.Name, e.At)
}

// Hashes returns a hash of the order of the moves, and one of all that
// FirstDifference compares.
func Hashes(entries []*Entry) (order, whole uint64) {
	for _, e := range entries {
		if e.IsMove() {
			order = schedule.Mix(schedule.Hash(order, e.Lane), schedule.Hash(uint64(e.Code), e.Verb))
			whole = schedule.Mix(schedule.Hash(schedule.Hash(whole, e.Name), e.Object.Name), uint64(e.At)+uint64(e.Code))
		}
	}
	return order, whole
}

// Parting returns where the first move is, in each of two traces, at which they differ in more than time.
func Parting(a, b []*Entry) (inA, inB int) {
	for ; ; inA, inB = inA+1, inB+1 {
		for inA < len(a) && !a[inA].IsMove() {
			inA++
		}
		for inB < len(b) && !b[inB].IsMove() {
			inB++
		}
		if inA == len(a) || inB == len(b) || a[inA].Name != b[inB].Name || a[inA].Code != b[inB].Code || (a[inA].Err == nil) != (b[inB].Err == nil) {
			return inA, inB
		}
	}
}
