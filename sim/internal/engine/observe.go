package engine

import (
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// notice shows a fact to those whom it concerns.
func (r *run) notice(fact trace.Fact) {
	switch fact := fact.(type) {
	case *trace.Change:
		if r.faults.Changed(fact); fact.Ordinal == 1 {
			r.outcome.Created = append(r.outcome.Created, fact.Object)
		}
	case *trace.Entry:
		if fact.Intrusion != trace.NoIntrusion {
			r.outcome.Intrusions = append(r.outcome.Intrusions, fact)
		}
	}
	r.report(r.checks.Observe(&r.view, fact))
}

func (r *run) offered(m *world.Move) {
	if r.guest != nil {
		r.guest.Rename(m)
	}
	r.faults.Offered(m)
	r.show()
}

// stored is called on the goroutine that wrote.
func (r *run) stored(written trace.Ref) {
	if failures := r.checks.Stored(&r.view, written); len(failures) > 0 {
		r.Post(func() { r.report(failures) })
	}
}

// requested is called on any goroutine.
func (r *run) requested(q *apiserver.Request) {
	if r.plan.Record.Actions {
		action := r.ActionOf(q)
		r.Post(func() { r.outcome.Actions = append(r.outcome.Actions, action) })
	}
}

// report is the one way for failures into the outcome. The first finding ends the run.
func (r *run) report(failures []*check.Failure) {
	for _, f := range failures {
		if r.Over() {
			return
		}
		if r.guest != nil {
			r.guest.Failed(f)
		} else if r.outcome.Add(f, r.setup.Rules); r.outcome.Failure != nil {
			r.Stop(nil)
		}
	}
}

// A reader is the run as checks see it.
type reader struct{ *run }

func (r reader) Ask(name check.Name, where string, condition check.Condition) (err error) {
	r.Judge(string(name), where, func() { err = condition(r.Context(), r.Truth) })
	return err
}

func (r reader) Externals() (snapshot state.Snapshot) {
	if r.setup.Externals != nil {
		r.Judge("", "an external's Resources", func() { snapshot = r.setup.Externals() })
	}
	return snapshot
}

func (r reader) Reject(err error) { r.Stop(err) }
