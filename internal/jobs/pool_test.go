package jobs

import (
	"io"
	"slices"
	"testing"
)

// Workers of equal speed, that do not leak, take batches as they fall idle.
func TestWorkersFinishTogether(t *testing.T) {
	for _, tc := range []struct{ jobs, runs int }{{2, 1000}, {3, 2500}, {4, 5000}, {8, 9000}} {
		tallies, err := plan(Shard{}, []Campaign{{Seed: 1, Runs: tc.runs}})
		if err != nil {
			t.Fatal(err)
		}
		p := newPool(Options{Jobs: tc.jobs, Stderr: io.Discard}, tallies)
		made := make([]int, tc.jobs)
		for p.pending() {
			idle, wanted := slices.Index(made, slices.Min(made)), longestBatch
			if made[idle] == 0 {
				wanted = firstBatch
			}
			batch, _ := p.take(wanted)
			made[idle] += batch.Runs
		}
		if fair := tc.runs / tc.jobs; slices.Max(made) > fair+fair/20 {
			t.Errorf("%d workers share %d runs as %v; want none more than 5%% over %d", tc.jobs, tc.runs, made, fair)
		}
	}
}
