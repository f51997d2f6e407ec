package hunt

import (
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/lab"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Rehearse gives each set of samples to an operator that has come to rest, and ends with the first set that works.
func Rehearse(ctx context.Context, setup *engine.Setup, sets []*workload.Given) (all []deployed.Rehearsal, err error) {
	l, err := lab.Open(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	for _, given := range sets {
		p := plan.Of(given.InstallAtRest().Steps, 0).Reference(0)
		p.Record.Verbose = true // It shows the reads of caches.
		// The operator may work in spite of these.
		p.Off = append(p.Off, string(check.Forbidden), string(check.CacheMutation), string(check.Restart), string(check.MissedWakeup))
		if all = append(all, rehearsalOf(l.Run(p))); all[len(all)-1].Works() || ctx.Err() != nil {
			break
		}
	}
	return all, ctx.Err()
}

func rehearsalOf(o *check.Outcome) deployed.Rehearsal {
	r := deployed.Rehearsal{Namespaces: lackedNamespaces(o), Workloads: lackedWorkloads(o)}
	switch f := o.Failure; {
	case errors.As(o.Err, new(*engine.StepError)):
		r.Trouble = o.Err.Error()
	case o.Err != nil && strings.Contains(o.Err.Error(), deployed.MissingKind):
		r.Lack = o.Err.Error()
	case o.Passed():
		since := *o
		since.History = o.History[max(0, slices.IndexFunc(o.History, func(c *trace.Change) bool { return c.By.Role == trace.ByUser })):]
		r.Idle = whyIdle(&since) != ""
	case f == nil || f.Check != check.ErrorLoop && f.Check != check.Converged:
	case len(o.Remarks.Lacked(f.Message)) == 0 && !strings.Contains(f.Message, " is forbidden: User "):
		r.Trouble = f.Message
	}
	return r
}

// lackedNamespaces returns those in which the operator tried to create something, or that it goes on failing to find.
func lackedNamespaces(o *check.Outcome) (names []string) {
	var errs []string
	for _, e := range o.Trace {
		if e.Kind == trace.Request && !e.IsLookup() && apierrors.IsNotFound(e.Err) {
			errs = append(errs, e.Err.Error())
		}
	}
	if f := o.Failure; f != nil && f.Check == check.ErrorLoop {
		errs = append(errs, f.Message)
	}
	for _, text := range errs {
		if m, _ := neverGiven(o, text); m.Is("Namespace") && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return names
}

// lackedWorkloads returns those that a sample names and the operator looked for in vain, as one does that scales or restarts them.
// One with the name of any object of the run may be the operator's own to make.
func lackedWorkloads(o *check.Outcome) (lacked []corev1.ObjectReference) {
	for _, e := range o.Trace {
		ref := corev1.ObjectReference{Kind: e.Object.Kind, Namespace: e.Object.Namespace, Name: e.Object.Name}
		if e.Object.Group == appsv1.GroupName && e.FindsNothing() && !slices.Contains(lacked, ref) &&
			!slices.ContainsFunc(o.Created, func(made trace.Ref) bool { return made.Name == ref.Name }) &&
			slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool {
				return s.Object != nil && reference.Mentions(s.Object.Object["spec"], ref.Name)
			}) {
			lacked = append(lacked, ref)
		}
	}
	return lacked
}
