package rest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

var errBroken = errors.New("broken")

func TestEachSourceSaysWhyItIsPending(t *testing.T) {
	const late = quiet + time.Second
	for name, c := range map[string]struct {
		script func(*script)
		at     time.Duration
		want   string
	}{
		"nothing":    {func(*script) {}, late, ""},
		"a step":     {func(s *script) { s.Disturb(time.Now()) }, time.Minute, "a step or a fault came 1m0s ago"},
		"a fault":    {func(s *script) { s.Disturb(time.Now().Add(time.Hour)) }, 20 * time.Minute, "a fault lasts for another 40m0s"},
		"a change":   {func(s *script) { s.after(time.Minute, func() { s.set("n", "1") }) }, late, "objects go on changing, last when op creates Thing a"},
		"a move":     {func(s *script) { s.waiting = "op get" }, late, `the move "op get" has yet to be made`},
		"a webhook":  {func(s *script) { s.serving = true }, late, "a webhook or an external service has not answered"},
		"a Pod":      {func(s *script) { s.building = true }, late, "a built-in controller has work ahead, such as starting a Pod"},
		"a crash":    {func(s *script) { s.replica.Stopped() }, late, "op is down"},
		"a start":    {func(s *script) { s.replica.Started(func() bool { return false }) }, late, "op is starting"},
		"no start":   {func(s *script) { s.replica.Started(func() bool { return false }) }, longestStart, ""},
		"an exit":    {func(s *script) { s.after(time.Minute, func() { s.replica.Exited(errBroken); s.start() }) }, late, "op has exited 1 time, and may do so again"},
		"a Lease":    {func(s *script) { s.Vacated("op", quiet) }, late, "the Lease op is changing hands"},
		"a leader":   {func(s *script) { s.Vacated("op", quiet); s.Elected("op") }, late, ""},
		"a backoff":  {func(s *script) { s.process.AddInformer("Pod").Lost(time.Now().Add(quiet)) }, late, "the Pod informer of op has yet to connect again"},
		"no watch":   {func(s *script) { s.process.AddInformer("Pod").Lost(time.Now().Add(quiet)) }, quiet + reconnectTime, ""},
		"long work":  {func(s *script) { s.begin() }, late, "things has been reconciling a for 5m1s"},
		"an error":   {func(s *script) { s.reconcile(0, errBroken) }, late, "things is yet to retry the reconcile of a, which failed: broken"},
		"a timer":    {func(s *script) { s.reconcile(quiet+10*time.Second, nil) }, late, "the timer of things a is about to run"},
		"a far time": {func(s *script) { s.reconcile(2*quiet, nil) }, late, ""},
	} {
		play(t, name, func(t *testing.T, s *script) {
			c.script(s)
			s.says(t, c.at, c.want)
		})
	}
}

func TestHabitsThatNeverEndComeToRest(t *testing.T) {
	play(t, "a heartbeat that writes the time", func(t *testing.T, s *script) {
		s.every(time.Minute, func(int) { s.set("seen", time.Now().Format(time.RFC3339)) })
		s.restsAfter(t, freeBeats*time.Minute+quiet)
	})
	play(t, "a counter", func(t *testing.T, s *script) {
		s.set("n", "0")
		s.Disturb(time.Now())
		s.every(time.Minute, func(n int) { s.set("n", fmt.Sprint(n+1)) })
		s.restsAfter(t, (freeBeats+hastyBeats)*time.Minute+quiet)
		if !s.Heartbeats()[Field{"Thing", "spec.n"}] {
			t.Errorf("the heartbeats are %v", s.Heartbeats())
		}
	})
	play(t, "a job that makes a new object each time", func(t *testing.T, s *script) {
		s.every(time.Minute, func(n int) { s.write(trace.ByOperator, fmt.Sprint("job", n), state.Fields{}) })
		s.restsAfter(t, (freeBeats+hastyBeats)*time.Minute+quiet)
	})
	play(t, "a timer that makes many objects at once has one beat", func(t *testing.T, s *script) {
		s.after(time.Minute, func() {
			for n := range 100 {
				s.write(trace.ByOperator, fmt.Sprint("child", n), state.Fields{})
			}
		})
		if s.restsAfter(t, time.Minute+quiet); len(s.Heartbeats()) > 0 {
			t.Errorf("the heartbeats are %v", s.Heartbeats())
		}
	})
	play(t, "a poll every 10 ms", func(t *testing.T, s *script) {
		s.every(10*time.Millisecond, func(int) {})
		s.restsAfter(t, (hastyIdleMoves+2)*10*time.Millisecond)
	})
	play(t, "a poll that is always in flight", func(t *testing.T, s *script) {
		s.reconcile(time.Second, nil)
		var last *trace.Reconcile
		s.every(2*time.Minute, func(int) {
			if last != nil {
				last.RequeueAfter = time.Second
				s.process.Ended(last, time.Now().Add(-time.Second))
			}
			last = s.begin()
		})
		s.restsAfter(t, 6*time.Minute)
	})
	play(t, "a retry that always fails", func(t *testing.T, s *script) {
		s.every(2*time.Minute, func(int) { s.reconcile(0, errBroken) })
		if s.restsAfter(t, hopelessAttempts*2*time.Minute); len(s.Hopeless()) != 1 {
			t.Errorf("hopeless are %v", s.Hopeless())
		}
	})
	play(t, "a complaint at every resync is no retry", func(t *testing.T, s *script) {
		s.every(time.Minute, func(int) { s.process.Failed(Attempt{Who: "op", Began: time.Now(), Err: errBroken, Sign: LoggedError}) })
		if s.restsAfter(t, quiet); len(s.Hopeless()) != 0 {
			t.Errorf("hopeless are %v", s.Hopeless())
		}
	})
	play(t, "an operator that always exits", func(t *testing.T, s *script) {
		s.every(time.Minute, func(int) { s.replica.Exited(errBroken); s.start() })
		if s.restsAfter(t, quiet); len(s.CrashLoops()) != 1 {
			t.Errorf("the crash loops are %v", s.CrashLoops())
		}
	})
	play(t, "a reconcile that never returns", func(t *testing.T, s *script) {
		stuck := s.begin()
		if s.restsAfter(t, longestReconcile+time.Minute); !slices.Contains(s.facts, trace.Fact(trace.Stuck{Reconcile: stuck})) {
			t.Errorf("the facts are %v", s.facts)
		}
	})
	play(t, "an operator that is never calm", func(t *testing.T, s *script) {
		s.every(time.Second, func(n int) { s.write(trace.ByUser, "a", state.Fields{"n": fmt.Sprint(n)}) })
		if got := s.until(s.Calm(time.Time{})); got != calmAtMost+time.Second {
			t.Errorf("calm after %s", got)
		}
	})
}

func TestPatienceMakesUpForHaste(t *testing.T) {
	play(t, "the retry of a queue that cannot be seen", func(t *testing.T, s *script) {
		s.after(longestBackoff, func() { s.set("done", "yes") })
		if got := s.patiently(); got != longestBackoff+quiet {
			t.Errorf("waited %s", got)
		}
	})
	play(t, "one child in each pass, and a requeue that backs off", func(t *testing.T, s *script) {
		left := 8
		s.every(longestBackoff, func(int) {
			s.writer = s.begin()
			if s.writer.Requeue = left > 0; left > 0 {
				left--
				s.write(trace.ByOperator, fmt.Sprint("child", left), state.Fields{})
			}
			s.process.Ended(s.writer, time.Now())
			for _, timer := range s.process.timers {
				timer.latest = time.Now().Add(longestBackoff)
			}
		})
		if s.patiently(); left > 0 {
			t.Errorf("%d are left", left)
		}
	})
	play(t, "a slow countdown", func(t *testing.T, s *script) {
		left := 100
		s.every(time.Minute, func(int) {
			if left > 0 {
				left--
				s.set("left", fmt.Sprint(left))
			}
		})
		if s.patiently(); left > 0 {
			t.Errorf("%d are left", left)
		}
	})
}

func TestTimersAreRunUpToAHorizon(t *testing.T) {
	for name, c := range map[string]struct {
		period, want time.Duration
		far          bool
	}{"near": {time.Hour, time.Hour + timerSlack, false}, "far": {10 * time.Hour, 0, true}} {
		play(t, name, func(t *testing.T, s *script) {
			s.reconcile(c.period, nil)
			if at, far := s.TimersRun(2 * time.Hour); max(time.Until(at), 0) != c.want || far != c.far {
				t.Errorf("they have run at %s, and far is %t", at, far)
			}
		})
	}
	play(t, "a requeue with a rate limiter of the operator's own", func(t *testing.T, s *script) {
		r := s.begin()
		r.Requeue = true
		s.process.Ended(r, time.Now())
		if at, _ := s.TimersRun(time.Hour); time.Until(at) != slowFirstBackoff+timerSlack {
			t.Errorf("it has run at %s", at)
		}
	})
}

func TestWorkThatFeedsItselfIsALoop(t *testing.T) {
	rewrite := func(s *script) func(int) { return func(n int) { s.set("n", fmt.Sprint(n)) } }
	paused := func(s *script) func(int) { return func(n int) { s.Pausing(); rewrite(s)(n) } }
	create := func(s *script) func(int) {
		return func(n int) { s.write(trace.ByOperator, fmt.Sprint(n), state.Fields{}) }
	}
	call := func(s *script) { s.Called("op get", trace.Ref{}, nil) }
	for name, c := range map[string]struct {
		script func(*script) func(n int)
		want   int
	}{
		"rewrites": {rewrite, loopWrites + 1},
		"reorders": {func(s *script) func(int) {
			return func(n int) { s.set("hosts", []string{"a,b", "b,a"}[n%2]) }
		}, 1 + loopReorders},
		"creates": {create, (loopCreates + 1) * createsPerReconcile},
		"creates and deletes": {func(s *script) func(int) {
			return func(n int) {
				s.write(trace.ByOperator, fmt.Sprint(n), state.Fields{})
				s.write(trace.ByOperator, fmt.Sprint(n), nil)
			}
		}, loopChurn + workFactor + 1},
		"calls": {func(s *script) func(int) { return func(int) { call(s) } }, loopCalls + 1},
		"calls in a reconcile, which may need many": {func(s *script) func(int) { s.begin(); return func(int) { call(s) } }, loopCallsInPasses + 1},
		"reconciles": {func(s *script) func(int) {
			return func(int) { s.Reconciling("op reconcile", s.begin()) }
		}, loopCalls + 1},
		"calls between which a rate limiter waits": {func(s *script) func(int) {
			return func(int) { s.Throttled(200 * time.Millisecond); call(s); s.Pausing() }
		}, loopCalls + 1},
		"calls after a RequeueAfter that lacks its unit": {func(s *script) func(int) {
			return func(int) { call(s); s.reconcile(30, nil); s.Pausing() }
		}, loopCalls + 1},
		"creates, one in each reconcile": {func(s *script) func(int) {
			return func(n int) { s.writer = &trace.Reconcile{}; create(s)(n) }
		}, loopCreates + 1},
		"creates and deletes, after deleting what was there": {func(s *script) func(int) {
			s.populate(11)
			for n := range 11 {
				s.write(trace.ByOperator, fmt.Sprint("old", n), nil)
			}
			return func(n int) { create(s)(n); s.write(trace.ByOperator, fmt.Sprint(n), nil) }
		}, loopChurn + workFactor*10 + 1},
		"calls, of which a large cluster needs more": {func(s *script) func(int) {
			s.populate(100)
			return func(int) { call(s) }
		}, loopCalls + workFactor*100 + 1},
		"rewrites that one timer began": {func(s *script) func(int) { s.Woken(); return rewrite(s) }, loopWrites + 1},
		"rewrites between which a rate limiter waits": {func(s *script) func(int) {
			return func(n int) { s.Pausing(); s.Woken(); s.Throttled(200 * time.Millisecond); rewrite(s)(n) }
		}, loopWrites + 1},
		"rewrites whose requests take time":           {func(s *script) func(int) { s.waiting = "op update"; return paused(s) }, loopWrites + 1},
		"rewrites that a built-in controller answers": {func(s *script) func(int) { s.building = true; return paused(s) }, loopWrites + 1},
		"rewrites by a reconcile that sleeps":         {func(s *script) func(int) { s.begin(); return paused(s) }, loopWrites + 1},
		"not rewrites with a pause":                   {paused, -1},
		"not a rewrite for each step": {func(s *script) func(int) {
			return func(n int) { s.Disturb(time.Now()); rewrite(s)(n) }
		}, -1},
		"not a status that counts many children": {func(s *script) func(int) {
			return func(n int) { s.write(trace.ByCluster, fmt.Sprint(n), state.Fields{}); rewrite(s)(n) }
		}, -1},
		"not one reconcile that reports its progress": {func(s *script) func(int) { s.writer = &trace.Reconcile{}; return rewrite(s) }, -1},
		"not one reconcile that makes many children":  {func(s *script) func(int) { s.writer = &trace.Reconcile{}; return create(s) }, -1},
		"not a ticker that writes a map's keys": {func(s *script) func(int) {
			return func(n int) { s.Woken(); s.set("hosts", []string{"a,b", "b,a"}[n%2]) }
		}, -1},
		"not rewrites after each RequeueAfter": {func(s *script) func(int) {
			return func(n int) { s.writer = &trace.Reconcile{Paced: true}; rewrite(s)(n) }
		}, -1},
		"not calls after each RequeueAfter": {func(s *script) func(int) {
			return func(int) { s.Called("op get", trace.Ref{}, &trace.Reconcile{Paced: true}) }
		}, -1},
		"not a reconcile that polls until a Pod is ready": {func(s *script) func(int) {
			s.begin()
			return func(int) { call(s); s.Pausing() }
		}, -1},
		"not calls with a pause": {func(s *script) func(int) { return func(int) { call(s); s.Pausing() } }, -1},
		"not under a fault": {func(s *script) func(int) {
			s.Disturb(time.Now().Add(time.Second))
			return rewrite(s)
		}, -1},
		"not while an event is held": {func(s *script) func(int) { s.holding = true; return rewrite(s) }, -1},
		"not while an informer is away": {func(s *script) func(int) {
			s.process.AddInformer("Pod").Lost(time.Now())
			return rewrite(s)
		}, -1},
		"not for a spec that asks for much": {func(s *script) func(int) {
			s.write(trace.ByUser, "owner", state.Fields{"exporterReplicas": int64(2000)})
			return rewrite(s)
		}, -1},
	} {
		play(t, name, func(t *testing.T, s *script) {
			if got := s.loopsAfter(c.script(s)); got != c.want {
				t.Errorf("a loop after %d, want %d", got, c.want)
			}
		})
	}
}

func TestOnlyCountsAskForObjects(t *testing.T) {
	for name, want := range map[string]bool{
		"replicas": true, "exporterReplicas": true, "reporters": true, "grid": true, "workerGroups": true, "portCount": true, "size": true,
		"port": false, "targetPort": false, "ports": false, "timeoutSeconds": false, "runAsUser": false, "clusterID": false, "max_bytes": false,
	} {
		if mayCount(name) != want {
			t.Errorf("mayCount(%q) is not %t", name, want)
		}
	}
}

func TestLatency(t *testing.T) {
	for name, c := range map[string]struct {
		script func(*script)
		want   time.Duration
	}{
		"as a rule":            {func(*script) {}, time.Millisecond},
		"once rest is overdue": {func(*script) { time.Sleep(quiet) }, 0},
		"in a long wait":       {func(s *script) { s.progress.patient = true; time.Sleep(quiet) }, time.Millisecond},
		"of much work under a fault": {func(s *script) {
			s.write(trace.ByUser, "owner", state.Fields{"replicas": int64(2000)})
			s.holding = true
			s.loopsAfter(func(n int) { s.set("n", fmt.Sprint(n)) })
		}, time.Millisecond},
		"of a loop that a fault excuses": {func(s *script) {
			s.holding = true
			s.loopsAfter(func(n int) { s.set("n", fmt.Sprint(n)) })
		}, throttled},
		"of a loop": {func(s *script) { s.loopsAfter(func(n int) { s.set("n", fmt.Sprint(n)) }) }, throttled},
	} {
		play(t, name, func(t *testing.T, s *script) {
			if c.script(s); s.Latency(time.Millisecond) != c.want {
				t.Errorf("it is %s", s.Latency(time.Millisecond))
			}
		})
	}
}

func TestGivingUpSaysWhatWasPending(t *testing.T) {
	play(t, "for time", func(t *testing.T, s *script) {
		s.serving = true
		s.until(s.AtRest(quiet))
		if want := "the cluster was still not at rest after 168h0m0s of virtual time: a webhook or an external service has not answered"; fmt.Sprint(s.stopped) != want {
			t.Error(s.stopped)
		}
	})
	for name, c := range map[string]struct {
		script func(*script)
		moves  int
	}{
		"for moves, of which an hour allows more": {func(s *script) { s.Allow(time.Hour) }, 350_000},
		"as does a long wait": {func(s *script) {
			for range s.Patiently(time.Hour) {
				break
			}
		}, 350_000},
		"and a spec that asks for objects": {func(s *script) { s.write(trace.ByUser, "owner", state.Fields{"replicas": int64(9)}) }, 320_000},
	} {
		play(t, name, func(t *testing.T, s *script) {
			c.script(s)
			time.Sleep(quiet)
			for s.waiting = "op get"; s.stopped == nil; {
				s.Moving()
			}
			if want := fmt.Sprintf(`the run made %d moves without coming to its end: the move "op get" has yet to be made`, c.moves); s.stopped.Error() != want {
				t.Error(s.stopped)
			}
		})
	}
}
