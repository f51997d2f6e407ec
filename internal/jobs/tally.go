package jobs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/reports"
)

// A tally gathers the results of one campaign.
type tally struct {
	Campaign
	shard Shard
	share span
	// parts are sorted by seed. Neighbours are merged as they come, so that there
	// are few however long the campaign is.
	parts []*reports.Report
	// stopped is set if the remaining seeds are left out on purpose.
	stopped bool
}

func (t *tally) add(part *reports.Report) {
	part.Name, part.Expect = t.Name, nil
	t.parts = append(t.parts, part)
	slices.SortStableFunc(t.parts, func(a, b *reports.Report) int {
		return cmp.Or(cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Runs, b.Runs))
	})
	for i := len(t.parts) - 1; i > 0; i-- {
		if before := t.parts[i-1]; before.Seed+uint64(before.Runs) == t.parts[i].Seed {
			t.parts = slices.Replace(t.parts, i-1, i+1, merge(before, t.parts[i]))
		}
	}
}

func (t *tally) report() *reports.Report {
	r := merge(append(t.parts, &reports.Report{Name: t.Name, Seed: t.share.Seed})...)
	if t.shard.Count > 0 {
		r.Shard = &reports.Shard{Index: t.shard.Index, Count: t.shard.Count, Seed: t.Seed, Runs: t.Runs}
	}
	if left := t.share.Runs - r.Runs; left > 0 && !t.stopped {
		r.Unfinished = append(r.Unfinished, reports.Finding{
			Check:   "interrupted",
			Message: fmt.Sprintf("the campaign ended with %d of its %d runs not made", left, t.share.Runs),
			Seed:    t.firstMissing(),
		})
		return conclude(r, t.foundOf(r))
	}
	return conclude(r, t.Expect)
}

// foundOf leaves out the expectations that the missing runs might have met.
func (t *tally) foundOf(r *reports.Report) []string {
	return slices.DeleteFunc(slices.Clone(t.Expect), func(check string) bool {
		return !slices.ContainsFunc(r.Findings, func(f reports.Finding) bool { return f.Check == check })
	})
}

func (t *tally) firstMissing() uint64 {
	if len(t.parts) == 0 || t.parts[0].Seed != t.share.Seed {
		return t.share.Seed
	}
	return t.share.Seed + uint64(t.parts[0].Runs)
}

func conclude(r *reports.Report, expect []string) *reports.Report {
	r.Expect = expect
	r.Conclude()
	return r
}

func merge(parts ...*reports.Report) *reports.Report {
	merged, err := reports.Merge(parts...)
	if err != nil {
		panic(fmt.Sprintf("the batches of %q do not fit together: %v", parts[0].Name, err))
	}
	return merged
}
