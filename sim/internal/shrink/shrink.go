// Package shrink makes a failing list smaller while it still fails.
//
// It is delta debugging: try without large chunks first, then without smaller
// ones. The work is bounded by attempts and never by time, so the same input
// always shrinks to the same result.
package shrink

import "slices"

// A Budget is the number of attempts that are left.
type Budget int

// Spend takes attempts from the budget, and reports whether any were left.
func (b *Budget) Spend(attempts int) bool {
	left := *b > 0
	*b -= Budget(attempts)
	return left
}

// List returns a part of items, in order, for which fails holds. It must hold
// for items. Unless the budget runs out, no single item of the result can go.
func List[T any](items []T, budget *Budget, fails func([]T) bool) []T {
	for chunk := len(items); len(items) > 0; chunk = (min(chunk, len(items)) + 1) / 2 {
		before := len(items)
		// Later items often depend on earlier ones, so they go first.
		for end := len(items); end > 0; end -= chunk {
			if !budget.Spend(1) {
				return items
			}
			if rest := slices.Concat(items[:max(end-chunk, 0)], items[end:]); fails(rest) {
				items = rest
			}
		}
		if chunk == 1 && len(items) == before {
			break
		}
	}
	return items
}

// Each replaces every item with the first of its simpler forms for which fails
// still holds.
func Each[T any](items []T, budget *Budget, simpler func(T) []T, fails func([]T) bool) []T {
	for i := range items {
		for _, form := range simpler(items[i]) {
			if !budget.Spend(1) {
				return items
			}
			candidate := slices.Clone(items)
			candidate[i] = form
			if fails(candidate) {
				items = candidate
				break
			}
		}
	}
	return items
}
