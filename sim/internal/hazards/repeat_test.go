//go:build exact

package hazards

import (
	"flag"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/reports"
)

var seeds = flag.Int("seeds", 100, "how many seeds each operator gets")

// unruly are correct operators that leave their order to chance, each with
// a number of children that is one too few for it.
var unruly = map[string]int{
	"plain client-go":     5,
	"range over a map":    23,
	"fifty goroutines":    49,
	"mutex across a call": 5,
	"leader election":     2,
}

func forEachUnruly(t *testing.T, test func(t *testing.T, subject string)) {
	for _, subject := range slices.Sorted(maps.Keys(unruly)) {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			test(t, subject)
		})
	}
}

func TestUnrulyOperatorsPass(t *testing.T) {
	forEachUnruly(t, func(t *testing.T, subject string) {
		first := inChild(t, order{Subject: subject, Runs: *seeds})
		first.expect(t, reports.Passed)
		if seeded.Active() {
			expectEqual(t, first, inChild(t, order{Subject: subject, Runs: *seeds}))
			expectAloneEqual(t, subject, first)
		}
	})
}

func expectEqual(t *testing.T, first, second outcome) {
	t.Helper()
	second.expect(t, reports.Passed)
	equal, distinct := 0, map[string]bool{}
	for seed, hash := range first.Requests {
		if distinct[hash] = true; second.Requests[seed] == hash {
			equal++
		}
	}
	t.Logf("%d of %d seeds equal, %d distinct; digests %s and %s", equal, first.Report.Runs, len(distinct), first.Report.Digest, second.Report.Digest)
	if equal != first.Report.Runs || first.Report.Digest != second.Report.Digest {
		t.Error("two processes differ")
	}
	if len(distinct) < first.Report.Runs/2 {
		t.Error("the seeds hardly differ")
	}
}

// expectAloneEqual runs some seeds of a campaign each in a process of its own.
func expectAloneEqual(t *testing.T, subject string, campaign outcome) {
	t.Helper()
	for seed := uint64(2); seed <= uint64(campaign.Report.Runs); seed *= 2 {
		if alone := inChild(t, order{Subject: subject, Seed: seed}); alone.Requests[seed] != campaign.Requests[seed] {
			t.Errorf("seed %d alone differs from the same in a campaign:\n%s", seed, alone)
		}
	}
}

func TestAFailureIsRepeatableOnlyIfItIs(t *testing.T) {
	forEachUnruly(t, func(t *testing.T, subject string) {
		failing := order{Subject: subject, Runs: 5, FailFast: true, Limit: unruly[subject]}
		first := inChild(t, failing)
		first.expect(t, reports.Failed, "invariant")
		switch finding := first.Report.Findings[0]; {
		case finding.Repeatable && seeded.Active():
			again := inChild(t, failing)
			again.expect(t, reports.Failed)
			if story := again.Report.Findings[0].Story; !reflect.DeepEqual(story, finding.Story) {
				t.Errorf("called repeatable:\n%s\nbut then:\n%s", first, again)
			}
		case seeded.Active():
			t.Errorf("not repeatable in exact mode:\n%s", first)
		case finding.Repeatable:
			// The others may well repeat in standard mode, but no two runs range alike over so large a map.
			if subject == "range over a map" {
				t.Errorf("called repeatable:\n%s", first)
			}
		case finding.FirstDifference == "":
			t.Errorf("no first difference:\n%s", first)
		default:
			first.expect(t, reports.Failed, "reconsim test")
		}
	})
}

func TestTheSelfCheck(t *testing.T) {
	out := inChild(t, order{Subject: "range over a map", Runs: 5, SelfCheck: true})
	if seeded.Active() {
		out.expect(t, reports.Passed)
	} else {
		out.expect(t, reports.Inconclusive, "map", "reconsim test")
	}
}

func TestRandomValuesFollowTheSeedInExactModeOnly(t *testing.T) {
	campaign := order{Subject: "random values", Runs: 10}
	first, second := inChild(t, campaign), inChild(t, campaign)
	first.expect(t, reports.Passed)
	if maps.Equal(first.Requests, second.Requests) != seeded.Active() {
		t.Errorf("%v, then %v", first.Requests, second.Requests)
	}
}

func TestABusyLoopIsNamed(t *testing.T) {
	t.Parallel()
	inChild(t, order{Subject: "busy loop"}).expect(t, reports.Inconclusive, "spin (subjects_test.go:", "busy loop")
}
