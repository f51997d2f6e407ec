package rest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const quiet = 5 * time.Minute

// A script tells a tracker what happens, and when. It stands in for the scheduler, with one operator that is up.
type script struct {
	*Tracker
	replica *Replica
	process *Process
	began   time.Time
	ledger  state.Ledger
	events  []event

	waiting          string
	holding, serving bool
	building         bool
	// writer, if set, is the reconcile that makes the writes.
	writer  *trace.Reconcile
	facts   []trace.Fact
	stopped error
}

type event struct {
	at time.Time
	do func()
}

func (s *script) Waiting() (string, bool) { return s.waiting, s.waiting != "" }
func (s *script) Holding() bool           { return s.holding }
func (s *script) Serving() bool           { return s.serving }
func (s *script) BuiltinsBusy() bool      { return s.building }
func (s *script) Notice(fact trace.Fact)  { s.facts = append(s.facts, fact) }
func (s *script) Stop(err error)          { s.stopped = cmp.Or(s.stopped, err) }

func play(t *testing.T, name string, body func(*testing.T, *script)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &script{began: time.Now()}
			s.Tracker = NewTracker(s, &s.ledger, quiet)
			s.replica = s.AddReplica("op")
			s.start()
			body(t, s)
		})
	})
}

func (s *script) start() { s.process = s.replica.Started(func() bool { return true }) }

func (s *script) after(d time.Duration, do func()) {
	s.events = append(s.events, event{time.Now().Add(d), do})
	slices.SortStableFunc(s.events, func(a, b event) int { return a.at.Compare(b.at) })
}

// every does something for ever, given how often it has.
func (s *script) every(d time.Duration, do func(n int)) {
	var again func(n int)
	again = func(n int) { s.after(d, func() { do(n); again(n + 1) }) }
	again(0)
}

// until plays the script until the goal is reached, and returns the time since it began.
func (s *script) until(goal Goal) time.Duration {
	for s.stopped == nil {
		reached, askAt := goal(time.Now(), true)
		if reached {
			break
		}
		s.Pausing()
		if len(s.events) == 0 || s.events[0].at.After(askAt) {
			time.Sleep(time.Until(askAt))
			continue
		}
		next := s.events[0]
		s.events = s.events[1:]
		time.Sleep(time.Until(next.at))
		s.Woken()
		s.Moving()
		next.do()
	}
	return time.Since(s.began)
}

// pass plays the script for that long.
func (s *script) pass(d time.Duration) {
	end := time.Now().Add(d)
	s.until(func(now time.Time, _ bool) (bool, time.Time) { return !now.Before(end), end })
}

// patiently plays the script to rest, and through the long wait after it.
func (s *script) patiently() (took time.Duration) {
	s.until(s.AtRest(quiet))
	for goal := range s.Patiently(s.Patience()) {
		took = s.until(goal)
	}
	return took
}

func (s *script) restsAfter(t *testing.T, want time.Duration) {
	t.Helper()
	if got := s.until(s.AtRest(quiet)); got != want || s.stopped != nil {
		t.Errorf("at rest after %s, want %s; stopped by %v", got, want, s.stopped)
	}
}

// says plays the script for that long, and compares the reasons that it then gives.
func (s *script) says(t *testing.T, at time.Duration, want string) {
	t.Helper()
	resting, end := s.AtRest(quiet), s.began.Add(at)
	s.until(func(now time.Time, idle bool) (bool, time.Time) {
		resting(now, idle)
		return !now.Before(end), end
	})
	if got := strings.Join(s.Reasons(), "; "); got != want {
		t.Errorf("after %s it says %q, want %q", at, got, want)
	}
}

// write stores an object with that spec, or for nil deletes it.
func (s *script) write(role trace.Role, name string, spec state.Fields) {
	c := &trace.Change{Object: trace.Ref{Kind: "Thing", Name: name}, By: &trace.Writer{Role: role, Name: "op", Reconcile: s.writer}, Verb: "delete"}
	if old := s.ledger.Get(c.Object); old != nil {
		c.Old = old.Object
	}
	if spec != nil {
		c.New = &unstructured.Unstructured{Object: state.Fields{"metadata": state.Fields{"name": name, "uid": name}, "spec": spec}}
	}
	s.ledger.Add(c, true)
	s.Changed(c)
}

// populate has the cluster make objects, before a step.
func (s *script) populate(objects int) {
	for n := range objects {
		s.write(trace.ByCluster, fmt.Sprint("old", n), state.Fields{})
	}
	s.Disturb(time.Now())
}

func (s *script) set(field string, value any) {
	s.write(trace.ByOperator, "a", state.Fields{field: value})
}

func (s *script) begin() *trace.Reconcile {
	r := &trace.Reconcile{Controller: "things", Key: "a", Began: time.Now()}
	s.process.Queued(r)
	s.process.Began(r)
	return r
}

func (s *script) reconcile(requeueAfter time.Duration, err error) {
	r := s.begin()
	r.RequeueAfter, r.Err = requeueAfter, err
	s.process.Ended(r, time.Now())
}

// loopsAfter does something again and again with no pause, and returns how often that was until it was called a loop.
func (s *script) loopsAfter(do func(n int)) int {
	for n := range 5000 {
		if do(n); len(s.facts) > 0 {
			return n + 1
		}
	}
	return -1
}
