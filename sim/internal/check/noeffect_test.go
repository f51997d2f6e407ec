package check

import (
	"testing"
	"time"

	"github.com/reconsim/reconsim/sim/internal/plan"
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
