package hunt

import (
	"maps"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// A survey is what a hunt plans with, of a run that passed with no faults.
type survey struct {
	Moves int
	// Points holds, by the index of a step, those that are worth a fault.
	Points map[int][]schedule.Visit
	// Remarks counts those of the comparisons with other workloads.
	Remarks  int
	NoEffect bool
	// Pods counts those that were made.
	Pods int
	// Removals holds what the operators deleted in answer to the first edit.
	Removals []removal

	// The rest is there for an install. Asked holds the kinds that the operators made requests
	// about, and Labels some keys that they put on what they make.
	Asked, Labels []string
	// Writers holds the replicas that have changed something.
	Writers []string
	// Children holds the objects that the operators made, each name once.
	Children []trace.Ref
	// Waits holds periods that the samples name.
	Waits []vary.Period
	// Load is nil unless the operators made an autoscaler that has room to scale.
	Load *load
	// Targets holds what strangers, the kubelet and the platform could do to it.
	Targets []schedule.Departure
}

// A load asks for one replica more than an autoscaler keeps when it is idle.
type load struct {
	Autoscaler trace.Ref
	Replicas   int32
}

// A removal is the deletion of an object that is older than an edit, and that no finalizer holds.
type removal struct {
	Object trace.Ref
	// Remade is set if another object then gets its name.
	Remade bool
}

const (
	// mostAlike is how many writes or events of one shape are swept in the work on one step.
	mostAlike = 3
	// mostLabels is how many of the operator's own label keys a sample is given.
	mostLabels = 3
)

// surveyOf takes the first few requests and events of each shape in the work on a step. What timers do later is left to mixes.
func surveyOf(o *check.Outcome) *survey {
	type sort struct {
		step  int
		shape string
	}
	s, alike := &survey{Moves: len(o.Trace), Pods: podsMadeIn(o), Removals: removalsIn(o), Points: map[int][]schedule.Visit{}}, map[sort]int{}
	for _, v := range o.Points {
		if v.Class.Has(schedule.Request|schedule.Event) && !strings.HasPrefix(v.Shape, "watch") && v.Since < 2*time.Minute {
			key := sort{v.Step, v.Shape + " " + v.Kind}
			if v.Class.Has(schedule.Event) {
				key.shape = phrase.Gist(v.Name)
			}
			if alike[key]++; alike[key] <= mostAlike {
				s.Points[v.Step] = append(s.Points[v.Step], v)
			}
		}
	}
	return s
}

func podsMadeIn(o *check.Outcome) (n int) {
	for _, c := range o.History {
		if c.Old == nil && c.Object.Group == "" && c.Object.Kind == "Pod" {
			n++
		}
	}
	return n
}

func removalsIn(o *check.Outcome) (removals []removal) {
	byUser := func(c *trace.Change) bool { return c.By.Role == trace.ByUser && c.Old != nil }
	answer := o.History[slices.IndexFunc(o.History, byUser)+1:]
	if next := slices.IndexFunc(answer, byUser); next >= 0 {
		answer = answer[:next]
	}
	for i, c := range answer {
		makes := func(other *trace.Change) bool { return other.Old == nil && other.Object == c.Object }
		if c.By.Role == trace.ByOperator && c.Verb == "delete" && len(c.Old.GetFinalizers()) == 0 && !slices.ContainsFunc(answer[:i], makes) {
			removals = append(removals, removal{c.Object, slices.ContainsFunc(answer[i:], makes)})
		}
	}
	return removals
}

func loadIn(o *check.Outcome) *load {
	for _, c := range o.History {
		if made, ok := c.New.(*autoscalingv2.HorizontalPodAutoscaler); ok && c.By.Role == trace.ByOperator && *made.Spec.MinReplicas < made.Spec.MaxReplicas {
			return &load{c.Object, *made.Spec.MinReplicas + 1}
		}
	}
	return nil
}

func (r *runner) surveyInstall(o *check.Outcome) *survey {
	asked, labels, writers := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range o.Trace {
		if e.Kind == trace.Request {
			asked[e.Object.Kind] = true
		}
	}
	var children []trace.Ref
	for _, c := range o.History {
		if c.By.Role == trace.ByOperator {
			writers[c.By.Operator] = true
		}
		if c.Old == nil && c.By.Role == trace.ByOperator {
			if !slices.Contains(children, c.Object) {
				children = append(children, c.Object)
			}
			for key := range c.New.GetLabels() {
				labels[key] = true
			}
		}
	}
	return &survey{
		Moves: len(o.Trace), Pods: podsMadeIn(o), Children: children, Targets: r.targetsIn(o), Writers: slices.Sorted(maps.Keys(writers)),
		Waits: waitsIn(o), Load: loadIn(o),
		Asked: slices.Sorted(maps.Keys(asked)), Labels: slices.Sorted(maps.Keys(labels))[:min(len(labels), mostLabels)],
	}
}

// firstChildren returns one of each kind.
func (s *survey) firstChildren() (first []trace.Ref) {
	for _, child := range s.Children {
		if !slices.ContainsFunc(first, func(other trace.Ref) bool { return other.Kind == child.Kind }) {
			first = append(first, child)
		}
	}
	return first
}

// extraChild returns one that another install lacks, if that has fewer of its kind, and not just other names for them.
func (s *survey) extraChild(other *survey) (child trace.Ref, ok bool) {
	surplus := map[string]int{}
	for _, child := range s.Children {
		surplus[child.Kind]++
	}
	for _, child := range other.Children {
		surplus[child.Kind]--
	}
	for _, child := range s.Children {
		if surplus[child.Kind] > 0 && !slices.Contains(other.Children, child) {
			return child, true
		}
	}
	return trace.Ref{}, false
}

func (r *runner) targetsIn(installed *check.Outcome) (targets []schedule.Departure) {
	var ledger state.Ledger
	for _, c := range installed.History[:installed.End.Changes] {
		ledger.Add(c, false)
	}
	live := ledger.Live(func(*state.Record) bool { return true })
	var byFault [][]schedule.Departure
	for _, f := range fault.All() {
		if f.Targets == nil || !f.At.Has(schedule.Idle|schedule.Setup) || !slices.Contains(r.Options.Faults, f.Type) {
			continue
		}
		strikes := f.Targets(live)
		for i := range strikes {
			if strikes[i].At = schedule.IdleAfter(len(installed.Plan.Steps) - 2); f.At.Has(schedule.Setup) {
				strikes[i].At = schedule.AtSetup
			}
		}
		byFault = append(byFault, strikes)
	}
	// The fewest strikes come first, since a stranger's are many.
	slices.SortStableFunc(byFault, func(a, b []schedule.Departure) int { return len(a) - len(b) })
	return slices.Concat(byFault...)
}
