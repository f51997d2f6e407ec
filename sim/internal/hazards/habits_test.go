package hazards

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/reports"
)

func TestEveryHabitEndsInAVerdictOrAMessage(t *testing.T) {
	for _, c := range []struct {
		subject string
		verdict reports.Verdict
		texts   []string
	}{
		{"wait.NeverStop", reports.Passed, nil},
		{"package channel", reports.Inconclusive, []string{"awaitJob (subjects_test.go:", "BeforeRun"}},
		{"package WaitGroup", reports.Inconclusive, []string{"awaitPending (subjects_test.go:", "BeforeRun"}},
		{"remade channel", reports.Passed, nil},
		{"singleton's channel", died, []string{"awaitJob", "BeforeRun"}},
		{"SetupSignalHandler", refused, []string{"SetupSignalHandler works once", "use the context"}},
		{"klog.Fatal", reports.Failed, []string{"klog.Fatal", "subjects_test.go:"}},
		{"panic in a goroutine", died, []string{"out of reach", fmt.Sprint(fatalSeed)}},
		{"os.Exit", died, []string{fmt.Sprint(fatalSeed)}},
		{"leader election", reports.Passed, nil},
		{"HTTP", reports.Inconclusive, []string{"real socket", "DisableKeepAlives"}},
		{"HTTP by default", reports.Passed, nil},
		{"HTTP, no keep-alives", reports.Passed, nil},
		{"poll every 2s", reports.Passed, nil},
		{"poll every 10ms", reports.Passed, nil},
		{"long backoff", reports.Passed, nil},
		{"fifty goroutines", reports.Passed, nil},
	} {
		t.Run(c.subject, func(t *testing.T) {
			t.Parallel()
			inChild(t, order{Subject: c.subject, Seed: fatalSeed - 1, Runs: 3}).expect(t, c.verdict, c.texts...)
		})
	}
}

func TestAMutexHeldAcrossACall(t *testing.T) {
	t.Parallel()
	out := inChild(t, order{Subject: "mutex across a call", Runs: 10})
	if seeded.Active() {
		out.expect(t, reports.Passed)
		if len(out.Report.Notes) > 0 {
			t.Errorf("exact mode needs no fallback, but:\n%s", out)
		}
	} else {
		out.expect(t, reports.Passed, "mutex", "subjects_test.go:", "reconsim test")
	}
}

func TestMapOrderStillVaries(t *testing.T) {
	t.Parallel()
	for _, subject := range []string{"status from a map", "status from a small map"} {
		inChild(t, order{Subject: subject, Runs: 40}).expect(t, reports.Failed, "hot-loop: status.value of Widget w0")
	}
}

func TestAnInterruptGivesTheReportSoFar(t *testing.T) {
	t.Parallel()
	const runs = 1 << 30
	for _, subject := range []string{"wait.NeverStop", "busy loop"} {
		out := inChild(t, order{Subject: subject, Runs: runs, Interrupt: time.Second})
		if out.expect(t, reports.Inconclusive); out.Report.Runs >= runs {
			t.Errorf("%s: the report claims %d runs", subject, out.Report.Runs)
		}
	}
}

func TestAReportNamesItsMode(t *testing.T) {
	t.Parallel()
	mode := map[bool]string{false: "standard", true: "exact"}[seeded.Active()]
	inChild(t, order{Subject: "remade channel"}).expect(t, reports.Passed, mode, runtime.Version())
}

func TestParallelTestsTakeTurns(t *testing.T) {
	digests := make([]string, 3)
	t.Run("together", func(t *testing.T) {
		for i := range digests {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				digests[i] = order{Subject: "random jitter", Runs: 5}.carryOut().Report.Digest
			})
		}
	})
	if digests[0] == "" || len(slices.Compact(slices.Clone(digests))) > 1 {
		t.Errorf("the campaigns disturbed each other: %q", digests)
	}
}
