package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/lab"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Leave brings samples to rest under an earlier release, whose own bugs are not judged.
func Leave(ctx context.Context, setup *engine.Setup, given *workload.Given) (*deployed.Legacy, error) {
	l, err := lab.Open(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	p := plan.Of(given.Install().Steps, 0).Reference(0)
	p.Seed++ // No later run may give its objects the same UIDs.
	for _, name := range check.Names() {
		p.Off = append(p.Off, string(name))
	}
	o := l.Run(p)
	if !o.Passed() {
		return nil, fmt.Errorf("the samples do not come to rest: %w", cmp.Or(o.Err, o.Unfinished, ctx.Err(), errFails))
	}
	legacy := &deployed.Legacy{At: p.Begin.Add(o.Trace[len(o.Trace)-1].At + time.Minute), Samples: given.All()}
	var created []*trace.Change
	latest := map[trace.Ref]*trace.Change{}
	for _, c := range o.History[:o.End.Changes] {
		if latest[c.Object] = c; c.Old == nil {
			created = append(slices.DeleteFunc(created, func(earlier *trace.Change) bool { return earlier.Object == c.Object }), c)
		}
	}
	for _, c := range created {
		if object := latest[c.Object].New; object != nil {
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
			if err != nil {
				return nil, err
			}
			legacy.Objects = append(legacy.Objects, deployed.Left{Object: &unstructured.Unstructured{Object: content}, Creator: c.By.Name, Role: uint8(c.By.Role)})
		}
	}
	return legacy, nil
}

var errFails = errors.New("the operator fails")

// refusesTheUpgrade reports it if the cluster of the new release cannot hold what the old one left. No operator has a part in that.
func (r *runner) refusesTheUpgrade(t trial, o *check.Outcome) {
	var refused *engine.StepError
	if !errors.As(o.Err, &refused) || len(t.Steps) == 0 || t.Steps[0].Verb != step.Inherit {
		return
	}
	f := &check.Failure{Check: check.Converged, Cause: "upgrade", Run: o}
	s := sighting{Case: instance{Names: namesOf(f)}, Told: &reports.Finding{
		Check: string(f.Check), Key: f.Key(), Seed: r.Options.Seed, Count: 1, Undisturbed: true,
		Message: fmt.Sprintf("the objects of %s do not survive the upgrade: %s: %v", t.Steps[0].Name, refused.Step, refused.Err),
	}}
	story.Redact(s.Told, o.History)
	r.Sightings, r.found = append(r.Sightings, s), true
}
