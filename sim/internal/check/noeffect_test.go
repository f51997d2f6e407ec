package check

import (
	"testing"
	"time"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestOnlyATimeToComeIsTheEffectOfASchedule(t *testing.T) {
	o := &Outcome{Plan: plan.Plan{Begin: time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)}}
	for _, c := range []struct {
		field, written string
		want           bool
	}{
		{"spec.backupSchedule", "2030-01-02T03:00:00Z", true},
		{"spec.backupSchedule", "2030-01-01T12:00:00Z", false},
		{"spec.image", "2030-01-02T03:00:00Z", false},
	} {
		s := newScene(noEffect)
		s.write(user, "Thing a", "spec: {}")
		if got := reschedules(o, c.field, []*trace.Change{s.write(operator, "Thing a", `status: {next: "`+c.written+`"}`)}); got != c.want {
			t.Errorf("%s and then %s: got %t", c.field, c.written, got)
		}
	}
}

func TestATimerThatMovesWithAPeriodIsItsEffect(t *testing.T) {
	requeue := func(at, after time.Duration) []*trace.Entry {
		return []*trace.Entry{{At: at, Reconcile: &trace.Reconcile{RequeueAfter: after}}}
	}
	edit := state.Difference{Path: "spec.rotateEveryMinutes", Was: int64(60), Is: int64(61)}
	for wait, want := range map[time.Duration]bool{56 * time.Minute: true, 55 * time.Minute: false, time.Hour: false} {
		if got := movesATimer(requeue(0, time.Hour), requeue(5*time.Minute, wait), edit); got != want {
			t.Errorf("with a new wait of %s: got %t", wait, got)
		}
	}
}
