package suite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A spec is one that is under way. It has a schedule of its own, so that its
// departures hit the same moves when it runs alone.
type spec struct {
	trial.Spec
	schedule *schedule.Schedule
	visits   []schedule.Visit
	// world is the last that the spec had. Its trace and history had these lengths when the spec came to it.
	world            *world.World
	entries, changes int
	// excused and recovered count the departures at the last timeout that was forgiven, and at the last rest.
	excused, recovered int
}

func (r *run) newSpec(name, group string) *spec {
	s := &spec{Spec: trial.Spec{Name: name, Group: group}, schedule: schedule.Scripted(r.Departures[name], fault.Reactor)}
	if survey, draws := r.Draws[name]; draws {
		s.schedule = schedule.Seeded(schedule.Hash(r.Seed, name), fault.OddsOf(trial.Faults), &survey, time.Now)
	}
	return s
}

func (s *spec) watch(w *world.World) {
	if s.world != w {
		s.world, s.entries, s.changes = w, len(w.Trace), len(w.Ledger.History)
	}
}

func (s *spec) trace() []*trace.Entry {
	if s.world == nil {
		return nil
	}
	return s.world.Trace[s.entries:]
}

// departed counts the current spec's departures.
func (r *run) departed() (n int) {
	r.inTurn(func() { n = len(r.current().schedule.Made()) })
	return n
}

// generalise names a move without its object, whose name a spec may make up anew in each run.
func generalise(m *world.Move) {
	switch p := &m.Point; {
	case p.Shape != "":
		p.Name = p.Shape
	case m.Event != nil:
		p.Name = p.Lane + " " + m.Event.Verb
	default:
		p.Name = p.Lane
	}
}

func (s *spec) sumUp() {
	s.Departures, s.Survey, s.Fired = s.schedule.Made(), schedule.SurveyOf(s.visits), map[schedule.Type]int{}
	if s.Parent {
		return
	}
	s.Order, s.Hash = trace.Hashes(s.trace())
	var explored reports.Explored
	for _, e := range s.trace() {
		if e.IsMove() {
			s.Moves++
		}
		if e.Departure != nil {
			s.Fired[e.Departure.Type]++
		}
		if e.Kind == trace.Start {
			explored.AddController(reports.ControllerCount{Name: e.Reconcile.Controller, Reconciles: 1})
		} else if e.Kind == trace.Request && len(e.Changes) > 0 {
			explored.AddController(reports.ControllerCount{Name: e.Changes[0].By.Name, Writes: 1})
		}
	}
	s.Controllers = explored.Controllers
}

const (
	unexplained = "the test failed"
	// longestMessage is how much of an assertion's message is kept. Gomega prints whole objects.
	longestMessage = 300
)

var logLine = regexp.MustCompile(`(?s)^(\S+\.go:\d+): (.*)`)

// parseLog splits what package testing has made of a line.
func parseLog(line string) (place, message string) {
	if parts := logLine.FindStringSubmatch(line); parts != nil {
		return parts[1], parts[2]
	}
	return "", unexplained
}

// failed takes in a failed assertion. A spec's first one counts.
func (r *run) failed(place, message string) {
	s := r.current()
	if s.Assertion() != nil || s.Parent && message == unexplained {
		return
	}
	s.Busy = r.cluster != nil && (r.cluster.GaveUp || r.Pace == trial.Calm && r.cluster.Busy())
	place = place[strings.LastIndex(place, "/")+1:]
	r.inTurn(func() {
		r.add(&check.Failure{Check: trial.Assertion, Cause: place, Object: s.subject(), Message: strings.TrimPrefix(place+": ", ": ") + message})
	})
}

// subject guesses the object that an assertion is about: that of the last fault, or else of the spec's last write.
func (s *spec) subject() (object trace.Ref) {
	for _, e := range slices.Backward(s.trace()) {
		if e.Departure != nil && e.Object.Name != "" {
			return e.Object
		}
		if e.Kind == trace.Step && len(e.Changes) > 0 {
			object = cmp.Or(object, e.Changes[0].Object)
		}
	}
	return object
}

// add takes in a failure, as the trace stands now.
func (r *run) add(f *check.Failure) {
	s := r.current()
	if f.Warning || s.Failure(f.Key()) != nil {
		return
	}
	found := reports.Finding{Check: string(f.Check), Key: f.Key(), Message: f.Message, Diff: f.Diff, Stack: f.Stack}
	if s.world != nil {
		history := s.world.Ledger.History[s.changes:]
		if s.Name == r.Target {
			account := story.Of(s.trace())
			found.Story, found.Timeline, found.Series = account.Story(s.trace(), f.Object, nil, f.Message), account.Timeline(), account.Series()
			found.Source = story.LastSource(found.Story)
		}
		story.Redact(&found, history)
	}
	// Only now, since half a secret would not be recognised.
	if text := []rune(strings.Join(strings.Fields(found.Message), " ")); f.Check == trial.Assertion {
		if found.Message = string(text); len(text) > longestMessage {
			found.Message = string(text[:longestMessage]) + "…"
		}
	}
	s.Failures, s.Departures = append(s.Failures, found), s.schedule.Made()
	r.write(s)
}
