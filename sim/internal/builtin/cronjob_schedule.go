package builtin

import (
	"math/bits"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// A CronJob never comes to rest, and how often it fires depends on how long a run takes. So it runs
// only in the stretches of time that a test lets pass. One that is frequent also has its first run.

// runsInStretch is how many Jobs a CronJob starts in one stretch before it skips to the last.
const runsInStretch = 30

// A stretch is the time after from, up to and including until.
type stretch struct{ from, until time.Time }

// PassTime says that the test lets time pass from now on, so that CronJobs run.
func (s *Set) PassTime(d time.Duration) {
	passing := stretch{time.Now(), time.Now().Add(d)}
	tell(s, func(c *cronJobs) {
		c.passing = passing
		clear(c.started)
		c.enqueueAll(allOf(c.resource))
	})
}

// dueRun returns the latest run that is due, in the CronJob's time zone. If there is none, or it
// cannot be started now, the CronJob is synced at the next.
func (r *cronRun) dueRun() (due time.Time, ok bool) {
	spec := &r.cronJob.Spec
	zone, schedule, err := parseSchedule(spec)
	if err != nil || ptr.Deref(spec.Suspend, false) || isTerminating(r.cronJob) {
		return time.Time{}, false
	}
	open, awaited := r.openStretch(schedule)
	skips := !r.set.config.RealTime && r.started[r.cronJob.UID] >= runsInStretch
	// Next returns the zero time for a date that does not exist.
	isOpen := func(t time.Time) bool { return !t.IsZero() && (open.until.IsZero() || !t.After(open.until)) }
	for next := schedule.Next(open.from.In(zone)); isOpen(next); next = schedule.Next(next) {
		switch {
		case skips && isOpen(schedule.Next(next)):
		case next.After(time.Now()):
			r.set.timers.set(wakeup{r.Actor, r.key}, next, awaited && !ok)
			return due, ok
		case spec.StartingDeadlineSeconds == nil || time.Since(next) <= seconds(*spec.StartingDeadlineSeconds):
			due, ok = next, true
		default:
			awaited = false // a deadline that is too short may be missed for ever
		}
	}
	return due, ok
}

// openStretch returns the time in which the CronJob's next run may fall, with no end if until is
// zero, and whether the cluster is busy until that run.
func (r *cronRun) openStretch(schedule cron.Schedule) (open stretch, awaited bool) {
	last := ptr.Deref(r.status.LastScheduleTime, r.cronJob.CreationTimestamp).Time
	switch first := r.status.LastScheduleTime == nil && isFrequent(schedule); {
	case first || r.set.config.RealTime:
		return stretch{from: last}, first
	case last.After(r.passing.from):
		return stretch{last, r.passing.until}, false
	}
	return r.passing, false
}

func parseSchedule(spec *batchv1.CronJobSpec) (*time.Location, cron.Schedule, error) {
	zone, err := time.LoadLocation(ptr.Deref(spec.TimeZone, "UTC"))
	if err != nil {
		return nil, nil, err
	}
	schedule, err := cron.ParseStandard(spec.Schedule)
	return zone, schedule, err
}

// isFrequent says whether a schedule has at least two runs in every hour.
func isFrequent(schedule cron.Schedule) bool {
	s, ok := schedule.(*cron.SpecSchedule)
	if !ok {
		return schedule.(cron.ConstantDelaySchedule).Delay <= horizon
	}
	size := func(field uint64) int { return bits.OnesCount64(field << 1) } // the top bit marks a *
	return size(s.Minute) > 1 && size(s.Hour) == 24 && size(s.Dom) == 31 && size(s.Month) == 12 && size(s.Dow) == 7
}
