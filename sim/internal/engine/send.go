package engine

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// userManager is the field manager of steps.
const userManager = "user"

func userWriter(entry *trace.Entry) apiserver.Writer {
	return world.Writer(userManager, trace.Writer{Role: trace.ByUser, Name: "the user"}, entry)
}

// A target is the object of a step.
type target struct {
	trace.Ref
	served schema.GroupVersionResource
	// live is nil if the object is not there.
	live kinds.Object
}

// requestVerb returns the verb of a step that is one request. build returns that, or why it has to wait.
func requestVerb(build func(*run, *step.Step, target) (*apiserver.Request, error)) verb {
	return verb{tell: tellRequest, make: func(r *run, s *step.Step) bool {
		return r.persist(s, func() error {
			t, err := r.targetOf(s)
			if err != nil {
				return err
			}
			q, err := build(r, s, t)
			if err != nil {
				return err
			}
			return r.send(s, q)
		})
	}}
}

// persist tries a step again whenever something has happened: its target may be on
// its way, or a webhook's operator down. At rest it has its last try.
func (r *run) persist(s *step.Step, attempt func() error) bool {
	for atRest := false; ; atRest = r.awaitNews() {
		err := attempt()
		if r.Over() || err == nil {
			return !r.Over()
		}
		if atRest && !r.outwaits() {
			r.Stop(&StepError{s, err})
			return false
		}
	}
}

// outwaits judges a cluster that is at rest while a step cannot be made. It reports
// whether the long wait before a failure has ended that, as a late retry may.
func (r *run) outwaits() bool {
	defer r.faults.Heal()()
	changes := len(r.Ledger.History)
	return r.judge(r.checks.Causes().AtRest) && slices.ContainsFunc(r.Ledger.History[changes:], func(c *trace.Change) bool { return c.New == nil })
}

// awaitNews waits until something has changed, and reports whether rest came first.
func (r *run) awaitNews() (atRest bool) {
	reachable, changes := r.Reachable(), len(r.Ledger.History)
	resting := r.Rest.AtRest(r.Quiet)
	r.Until(func(now time.Time, idle bool) (reached bool, askAt time.Time) {
		if r.Reachable() != reachable || len(r.Ledger.History) != changes && r.Rest.LastProgress().Equal(now) {
			return true, now
		}
		atRest, askAt = resting(now, idle)
		return atRest, askAt
	})
	return atRest
}

func (r *run) targetOf(s *step.Step) (target, error) {
	gvk := s.Object.GroupVersionKind()
	served, ok := r.Server.ResourceFor(gvk.GroupKind())
	if !ok {
		return target{}, fmt.Errorf("the cluster has no kind %s in %s; add the file of its CustomResourceDefinition to the CRDs%s",
			gvk.Kind, gvk.GroupVersion(), r.Server.Suggest(gvk.Kind))
	}
	t := target{
		Ref:    world.RefOf(served, truth.Namespace(served, s.Object.GetNamespace()), s.Object.GetName()),
		served: gvk.GroupVersion().WithResource(served.GVR.Resource),
	}
	t.live, _ = r.Server.Get(served, t.Namespace, t.Name)
	return t, nil
}

func (r *run) send(s *step.Step, q *apiserver.Request) error {
	entry := r.record(s)
	q.By = userWriter(entry)
	var response *apiserver.Response
	done := false
	r.Perform(func() { response = r.Server.Serve(q) }, func() { done = true })
	goesOn := r.Until(loop.When(func() bool { return done }))
	if !goesOn && len(entry.Changes) == 0 {
		entry.Tell = func(e *trace.Entry) string { return "tries to " + e.Step.String() } // A webhook may have ended the run.
	}
	if !goesOn || response.Err == nil || q.Verb == "delete" && apierrors.IsNotFound(response.Err) {
		return nil
	}
	entry.Err = response.Err
	return fmt.Errorf("the cluster refuses it: %w", response.Err)
}

func tellRequest(e *trace.Entry) string {
	switch s := e.Step; {
	case e.Err != nil:
		return fmt.Sprintf("tries to %s, which is refused: %s", s, phrase.Reason(e.Err))
	case len(e.Changes) == 0:
		return fmt.Sprintf("tries to %s, which changes nothing", s)
	case s.Options.PropagationPolicy != nil:
		return fmt.Sprintf("%s (propagation %s)", phrase.Change(e.Changes[0]), *s.Options.PropagationPolicy)
	default:
		return phrase.Change(e.Changes[0]) + phrase.NewSpec(e.Changes[0])
	}
}
