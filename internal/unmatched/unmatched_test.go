package unmatched_test

import (
	"testing"

	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
)

func TestAMatchInAnyPartEndsTheWarning(t *testing.T) {
	first, second, idle := &reports.Report{Seed: 1, Runs: 2}, &reports.Report{Seed: 3, Runs: 2}, &reports.Report{Seed: 5}
	unmatched.Warn(first, "rare", "rare")
	unmatched.Warn(first, "never", "never")
	unmatched.Warn(second, "never", "never")
	merged, err := reports.Merge(first, second, idle)
	if err != nil || len(merged.Warnings) != 1 || merged.Warnings[0].Message != "never" || merged.Warnings[0].Count != 4 {
		t.Errorf("got %+v, %v", merged.Warnings, err)
	}
}
