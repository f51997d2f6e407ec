package check

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A scene is a run as checks see it, written by hand.
type scene struct {
	View
	externals state.Snapshot
	// said holds the message of each failure, after "warning: " or "question: " if it is one.
	said  []string
	suite Suite
}

// newScene returns one that only the given check watches.
func newScene(c *Check) *scene {
	s := &scene{suite: Suite{c}}
	s.View = View{Settings: &Settings{}, Run: s, Ledger: &state.Ledger{}, Outcome: &Outcome{}, Step: &step.Step{Verb: step.Settle}}
	s.Rest = rest.NewTracker(nil, s.Ledger, time.Minute)
	return s
}

func (s *scene) Ask(_ Name, _ string, condition Condition) error {
	return condition(context.Background(), nil)
}
func (s *scene) Externals() state.Snapshot { return s.externals }
func (s *scene) Reject(err error)          { s.said = append(s.said, "error: "+err.Error()) }

func (s *scene) Exists(ref trace.Ref) bool {
	r := s.Ledger.Get(ref)
	return r != nil && r.Object != nil
}

func (s *scene) hear(failures []*Failure) {
	for _, f := range failures {
		prefix := map[bool]string{true: "question: "}[f.Question || s.Outcome.leavesOpen(f)]
		s.said = append(s.said, map[bool]string{true: "warning: ", false: prefix}[f.Warning]+f.Message)
	}
}

func (s *scene) notice(fact trace.Fact) { s.hear(s.suite.Observe(&s.View, fact)) }
func (s *scene) settle()                { s.hear(s.suite.AtRest(&s.View)) }

func (s *scene) end() *Outcome {
	s.Outcome.End = &Rest{State: s.Ledger.Snapshot(nil), Changes: len(s.Outcome.History)}
	s.hear(s.suite.AtEnd(&s.View))
	return s.Outcome
}

// write stores an object, given as "Kind name" and its fields in YAML. With no fields it deletes one.
func (s *scene) write(role trace.Role, object, fields string) *trace.Change {
	kind, name, _ := strings.Cut(object, " ")
	c := &trace.Change{Object: trace.Ref{Kind: kind, Name: name}, By: &trace.Writer{Role: role, Name: "op"}, Version: uint64(len(s.Ledger.History) + 1)}
	if old := s.Ledger.Get(c.Object); old != nil {
		c.Old = old.Object
	}
	if fields != "" {
		c.New = parse(kind, name, fields)
	}
	if s.Ledger.Add(c, true); c.Ordinal == 1 {
		s.Outcome.Created = append(s.Outcome.Created, c.Object)
	}
	s.notice(c)
	s.hear(s.suite.Stored(&s.View, c.Object))
	return c
}

func parse(kind, name, fields string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	data, err := yaml.YAMLToJSON([]byte("{kind: " + kind + ", " + fields + "}"))
	if err = errors.Join(err, object.UnmarshalJSON(data)); err != nil {
		panic(err)
	}
	object.SetName(name)
	object.SetUID(types.UID(name))
	return object
}

// intrude has a fault make a change.
func (s *scene) intrude(how trace.Intrusion, object, fields string) {
	c := s.write(trace.ByFault, object, fields)
	s.Outcome.Intrusions = append(s.Outcome.Intrusions, &trace.Entry{
		Intrusion: how, Object: c.Object, Version: c.Version - 1, Changes: []*trace.Change{c}, Departure: &schedule.Departure{},
	})
}

// probe shows the check a restart in answer to which the operator makes a change.
func (s *scene) probe(object, fields string, everyTime bool) {
	p := &Probe{Kind: RestartProbe, Changes: []*trace.Change{s.write(trace.ByOperator, object, fields)}}
	if p.Net = Net(s.Ledger, p.Changes); everyTime {
		p.Again = p.Net
	}
	s.hear(s.suite.Probed(&s.View, p))
}

// compare has the check judge the scene against undisturbed runs that all go as usual says.
func (s *scene) compare(usual func(*scene)) {
	s.Outcome.Plan.Departures = []schedule.Departure{{Type: schedule.Lag}}
	s.hear(s.suite[0].Judge(s.end(), usualRuns(usual)))
}

// usualRuns is a lab in which every run goes the same way.
type usualRuns func(*scene)

func (u usualRuns) Rules() Rules { return nil }

func (u usualRuns) Run(plan.Plan) *Outcome {
	s := newScene(wrongDelete)
	u(s)
	return s.end()
}

func (u usualRuns) Baseline(p plan.Plan) *Baseline {
	runs := []*Outcome{u.Run(p), u.Run(p)}
	return &Baseline{Runs: runs, Yardstick: NewYardstick(runs)}
}

func (u usualRuns) Recall(p plan.Plan) *Outcome { return u.Run(p) }

func (u usualRuns) Once(_ *Baseline, _ string, work func()) { work() }

func (u usualRuns) Reference(p plan.Plan) *Outcome { return u.Run(p) }
