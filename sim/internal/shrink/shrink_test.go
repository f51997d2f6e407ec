package shrink_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/shrink"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestListFindsExactlyTheItemsThatAreNeeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfDistinct(rapid.Int(), rapid.ID).Draw(t, "items")
		needed := slices.DeleteFunc(slices.Clone(items), func(int) bool { return rapid.Bool().Draw(t, "spare") })
		budget := shrink.Budget(1 << 20)
		got := shrink.List(items, &budget, func(part []int) bool {
			return !slices.ContainsFunc(needed, func(item int) bool { return !slices.Contains(part, item) })
		})
		if !slices.Equal(got, needed) {
			t.Fatalf("got %v, want %v", got, needed)
		}
	})
}

func TestListLeavesNothingThatCouldGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.IntRange(-9, 9), 1, 30).Draw(t, "items")
		fails := func(part []int) bool { return len(part) > 0 && sum(part)%5 == sum(items)%5 }
		budget := shrink.Budget(1 << 20)
		got := shrink.List(items, &budget, fails)
		if !fails(got) {
			t.Fatalf("%v does not fail", got)
		}
		for i := range got {
			if fails(slices.Delete(slices.Clone(got), i, i+1)) {
				t.Fatalf("%v fails without item %d too", got, i)
			}
		}
	})
}

func sum(items []int) (total int) {
	for _, item := range items {
		total += item
	}
	return total
}

func TestListKeepsToItsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		allowed, attempts := rapid.IntRange(0, 20).Draw(t, "budget"), 0
		budget := shrink.Budget(allowed)
		shrink.List(make([]int, 100), &budget, func([]int) bool { attempts++; return false })
		if attempts != allowed {
			t.Fatalf("made %d attempts on a budget of %d", attempts, allowed)
		}
	})
}

func TestEachTakesTheFirstSimplerFormThatStillFails(t *testing.T) {
	budget := shrink.Budget(100)
	got := shrink.Each([]int{9, 9, 9}, &budget, func(int) []int { return []int{0, 5} }, func(items []int) bool { return sum(items) >= 14 })
	if want := []int{0, 5, 9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
