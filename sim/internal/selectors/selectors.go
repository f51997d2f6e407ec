// Package selectors finds the Pod rules and the delete steps that matched nothing in any run of a campaign.
// Such a selector is usually misspelt, and then the campaign passes without testing what it was written for.
package selectors

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxDeletes is the most deletes that are warned of. A recording may have thousands.
const maxDeletes = 10

// A Tally follows the selectors through the seeded runs.
type Tally struct {
	pods []builtin.PodBehavior
	// idleRules and idleDeletes are what has matched nothing so far, by index.
	idleRules   map[int]bool
	idleDeletes map[int]*step.Step
	made        map[int]bool // the deletes that some run has come to
}

// New returns the tally of a campaign that has made no run.
func New(pods []builtin.PodBehavior, steps []*step.Step) *Tally {
	t := &Tally{pods: pods, idleRules: map[int]bool{}, idleDeletes: map[int]*step.Step{}, made: map[int]bool{}}
	for i := range pods {
		t.idleRules[i] = true
	}
	for _, s := range steps {
		if s.Verb == step.Delete {
			t.idleDeletes[s.Index] = s
		}
	}
	return t
}

// Follow returns a tally of Pod rules alone, which needs no call of See: the rules tell it when they decide a Pod.
// It suits a campaign whose steps are generated, and whose runs are all made in this process.
func Follow(pods []builtin.PodBehavior) *Tally {
	t := New(pods, nil)
	for i := range pods {
		pods[i].Decided = func() { delete(t.idleRules, i) }
	}
	return t
}

// See takes in one run.
func (t *Tally) See(entries []*trace.Entry, history []*trace.Change) {
	for i := 0; i < len(history) && len(t.idleRules) > 0; i++ {
		if pod, ok := history[i].New.(*corev1.Pod); ok {
			t.seePod(pod)
		}
	}
	for i := 0; i < len(entries) && len(t.idleDeletes) > 0; i++ {
		if e := entries[i]; e.Kind == trace.Step && e.Step != nil && t.idleDeletes[e.Step.Index] != nil {
			if t.made[e.Step.Index] = true; len(e.Changes) > 0 || existed(e, history) {
				delete(t.idleDeletes, e.Step.Index)
			}
		}
	}
}

// seePod stops at the first rule that holds for good, since the later ones are never asked.
func (t *Tally) seePod(pod *corev1.Pod) {
	for i := range t.pods {
		if t.pods[i].Selects(pod) {
			if delete(t.idleRules, i); t.pods[i].Times == 0 {
				return
			}
		}
	}
}

// existed reports whether a delete's target had been there by then. One that is already gone is no mistake.
func existed(deletion *trace.Entry, history []*trace.Change) bool {
	target := deletion.Step.Object
	kind, name, namespace := target.GetKind(), target.GetName(), cmp.Or(target.GetNamespace(), metav1.NamespaceDefault)
	return slices.ContainsFunc(history, func(c *trace.Change) bool {
		return c.At <= deletion.At && c.Object.Kind == kind && c.Object.Name == name && cmp.Or(c.Object.Namespace, namespace) == namespace
	})
}

// Warn adds a warning for each selector that is still idle.
func (t *Tally) Warn(report *reports.Report) {
	for _, i := range slices.Sorted(maps.Keys(t.idleRules)) {
		rule := fmt.Sprintf("rule %d for Pods%s", i+1, describe(t.pods[i]))
		unmatched.Warn(report, rule, rule+" decided no Pod in any run; a name or an image must match whole or hold *, and the first rule that matches counts")
	}
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(t.idleDeletes)), func(i int) bool { return !t.made[i] })
	for _, i := range idle[:min(len(idle), maxDeletes)] {
		s := t.idleDeletes[i]
		unmatched.Warn(report, fmt.Sprint("step ", i+1), s.Title()+": in no run was there such an object by then; check its name and namespace, or settle first")
	}
}

func describe(rule builtin.PodBehavior) string {
	var parts []string
	for _, part := range [][2]string{{"namespace", rule.Namespace}, {"name", rule.Name}, {"image", rule.Image}, {"labels", labels.Set(rule.Labels).String()}} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
