package rest

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestWhatCountsAsProgress(t *testing.T) {
	stamp := func() string { return time.Now().Format(time.RFC3339) }
	for name, c := range map[string]struct {
		script func(*script)
		want   time.Duration
	}{
		"not a poll of a cloud": {func(s *script) { s.every(time.Minute, func(int) { s.ChangedOutside() }) }, 0},
		"a call of a cloud for a step": {func(s *script) {
			s.after(time.Minute, func() { s.Disturb(time.Now()); s.ChangedOutside() })
		}, time.Minute},
		"not a heartbeat that another controller copies": {func(s *script) {
			s.every(time.Minute, func(int) { s.set("seen", stamp()); s.write(trace.ByCluster, "b", state.Fields{"seen": stamp()}) })
		}, freeBeats * time.Minute},
		"not a heartbeat beside a Pod that is starting": {func(s *script) {
			s.building = true
			s.every(time.Minute, func(int) { s.set("seen", stamp()) })
		}, freeBeats * time.Minute},
		"not a log that gets a numbered key at each beat": {func(s *script) {
			s.set("beat-0", "ok")
			s.Disturb(time.Now())
			s.every(time.Minute, func(n int) { s.set(fmt.Sprint("beat-", n+1), "ok") })
		}, (freeBeats + hastyBeats) * time.Minute},
		"a countdown that a step begins again": {func(s *script) {
			s.every(time.Minute, func(n int) { s.set("n", fmt.Sprint(n)) })
			s.after(50*time.Minute+time.Second, func() { s.Disturb(time.Now()) })
		}, time.Hour},
	} {
		play(t, name, func(t *testing.T, s *script) {
			c.script(s)
			if s.pass(time.Hour + time.Second); s.LastProgress().Sub(s.began) != c.want {
				t.Errorf("the last progress was after %s, want %s", s.LastProgress().Sub(s.began), c.want)
			}
		})
	}
}

func TestAFastPollerShortensTheQuietPeriod(t *testing.T) {
	moves := func(s *script, n int) {
		for range n {
			s.Moving()
		}
	}
	const waits = "a step or a fault came 1m0s ago"
	play(t, "but not that of a later fault", func(t *testing.T, s *script) {
		moves(s, 2*hastyIdleMoves)
		s.Disturb(time.Now())
		s.says(t, time.Minute, waits)
	})
	play(t, "but a resync of many objects does not", func(t *testing.T, s *script) {
		s.populate(100)
		moves(s, 2*hastyIdleMoves)
		s.says(t, time.Minute, waits)
	})
	play(t, "also for a retry that always fails", func(t *testing.T, s *script) {
		s.every(10*time.Millisecond, func(int) {})
		s.every(time.Second, func(int) { s.reconcile(0, errBroken) })
		if got := s.until(s.AtRest(quiet)); got > time.Minute || len(s.Hopeless()) != 1 {
			t.Errorf("at rest after %s, and hopeless are %v", got, s.Hopeless())
		}
	})
}

func TestALoopWithoutEndComesToRest(t *testing.T) {
	play(t, "though its next move is always waiting", func(t *testing.T, s *script) {
		s.loopsAfter(func(n int) { s.set("n", fmt.Sprint(n)) })
		s.waiting = "op update"
		s.restsAfter(t, quiet)
		if reached, _ := s.AtRest(quiet)(time.Now(), false); !reached {
			t.Error("it waits for an idle moment")
		}
	})
}

func TestPatienceWithPollers(t *testing.T) {
	play(t, "gives a fast one whole quiet periods", func(t *testing.T, s *script) {
		s.every(100*time.Millisecond, func(int) {})
		s.after(17*time.Minute, func() { s.set("done", "yes") })
		if got := s.patiently(); got != 17*time.Minute+quiet {
			t.Errorf("waited %s", got)
		}
	})
	play(t, "ends before a very fast one has spent the run's moves", func(t *testing.T, s *script) {
		s.every(time.Millisecond, func(int) {})
		if s.patiently(); s.stopped != nil {
			t.Error(s.stopped)
		}
	})
	play(t, "grows with the quiet period, for one that is slower still", func(t *testing.T, s *script) {
		if s.quiet = time.Hour; s.Patience() != 3*time.Hour {
			t.Errorf("it is %s", s.Patience())
		}
	})
}

func TestRetries(t *testing.T) {
	fail := func(s *script, sign Sign) {
		s.process.Failed(Attempt{Who: "op", What: "it", Began: time.Now(), Err: errBroken, Sign: sign})
	}
	at := func(s *script, sign Sign, seconds ...time.Duration) {
		for _, d := range seconds {
			s.after(d*time.Second, func() { fail(s, sign) })
		}
	}
	const awaited = "op is yet to retry it, which failed: broken"
	for name, c := range map[string]struct {
		script func(*script)
		at     time.Duration
		want   string
	}{
		"a queue that cannot be seen may double its delay":  {func(s *script) { at(s, RefusedRequest, 1, 101, 281) }, 10 * time.Minute, awaited},
		"or else it has given up":                           {func(s *script) { at(s, RefusedRequest, 1, 101, 281) }, 13 * time.Minute, ""},
		"errors that are logged ever more rarely":           {func(s *script) { at(s, LoggedError, 1, 2, 201) }, 6 * time.Minute, awaited},
		"an outside service that is away for a few minutes": {func(s *script) { at(s, FailedReconcile, 1, 2, 3, 4, 5) }, 6 * time.Minute, awaited},
		"failures under a fault prove nothing": {func(s *script) {
			s.Disturb(time.Now().Add(time.Minute))
			at(s, FailedReconcile, 1, 2, 3, 4, 400)
		}, 7 * time.Minute, awaited},
		"a terminal error": {func(s *script) {
			r := s.begin()
			r.Err, r.Terminal = errBroken, true
			s.process.Ended(r, time.Now())
		}, 6 * time.Minute, ""},
		"a crash loses the queue": {func(s *script) { fail(s, FailedReconcile); s.replica.Stopped(); s.start() }, 6 * time.Minute, ""},
	} {
		play(t, name, func(t *testing.T, s *script) {
			c.script(s)
			s.says(t, c.at, c.want)
		})
	}
	play(t, "a step may mend what was hopeless", func(t *testing.T, s *script) {
		at(s, FailedReconcile, 1, 2, 3, 400)
		s.until(s.AtRest(quiet))
		if s.Disturb(time.Now()); len(s.Hopeless()) > 0 {
			t.Errorf("hopeless are %v", s.Hopeless())
		}
	})
}

func TestExitsThatAreNoCrashLoop(t *testing.T) {
	for name, between := range map[string]func(*script){
		"an operator that exits once an hour, to reload": func(*script) { time.Sleep(time.Hour) },
		"one that exits at each fault":                   func(s *script) { time.Sleep(time.Second); s.Disturb(time.Now()) },
	} {
		play(t, name, func(t *testing.T, s *script) {
			for range 2 * crashLoopExits {
				between(s)
				s.replica.Exited(errBroken)
				s.start()
			}
			if len(s.CrashLoops()) > 0 {
				t.Errorf("the crash loops are %v", s.CrashLoops())
			}
		})
	}
}

func TestRequeues(t *testing.T) {
	twice := func(s *script, period time.Duration) {
		s.reconcile(period, nil)
		time.Sleep(period)
		s.reconcile(period, nil)
	}
	play(t, "one that lacks its unit is no timer", func(t *testing.T, s *script) {
		s.reconcile(30, nil)
		if time.Sleep(30 * time.Nanosecond); s.begin().Paced {
			t.Error("its reconcile is timed")
		}
	})
	play(t, "a slow poll that began in the quiet period is waited for", func(t *testing.T, s *script) {
		s.reconcile(time.Minute, nil)
		s.after(4*time.Minute, func() { s.begin() })
		s.says(t, 6*time.Minute, "things has been reconciling a for 2m0s")
	})
	play(t, "a poll that has had no effect is not", func(t *testing.T, s *script) {
		twice(s, 160*time.Second)
		if at, _ := s.TimersRun(time.Hour); !at.IsZero() {
			t.Errorf("the timers have run at %s", at)
		}
		s.restsAfter(t, quiet)
	})
	play(t, "a rare check may be the one that acts", func(t *testing.T, s *script) {
		twice(s, 20*time.Minute)
		if at, _ := s.TimersRun(time.Hour); time.Until(at) != 20*time.Minute+timerSlack {
			t.Errorf("the timers have run at %s", at)
		}
	})
	play(t, "a far one that has run already holds no surprise", func(t *testing.T, s *script) {
		twice(s, 10*time.Hour)
		if _, far := s.TimersRun(time.Hour); far {
			t.Error("it is taken to")
		}
	})
}

func TestDemand(t *testing.T) {
	with := func(spec state.Fields) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: state.Fields{"spec": spec}}
	}
	for name, c := range map[string]struct {
		change trace.Change
		want   int
	}{
		"a count":           {trace.Change{New: with(state.Fields{"size": int64(50), "port": int64(8080)})}, 50},
		"a list of members": {trace.Change{New: with(state.Fields{"members": []any{"a", "b", "c"}})}, 3},
		"an amount":         {trace.Change{New: with(state.Fields{"memory": int64(1 << 30)})}, 0},
		"only the growth":   {trace.Change{Old: with(state.Fields{"size": int64(50)}), New: with(state.Fields{"size": int64(60)})}, 10},
	} {
		if got := demandOf(&c.change); got != c.want {
			t.Errorf("%s asks for %d, want %d", name, got, c.want)
		}
	}
}
