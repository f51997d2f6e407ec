package engine

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// readyWithin is how long a restart waits for a process to be up, before it goes on regardless.
const readyWithin = 2 * time.Minute

// restartVerb stops an operator gracefully, and lets it start again.
func restartVerb() verb {
	return verb{
		validate: func(setup *Setup, s *step.Step) error {
			_, err := setup.operator(s.Name)
			return err
		},
		make: func(r *run, s *step.Step) bool { return r.rollOut(s, func(*world.Replica) {}) },
		tell: func(e *trace.Entry) string { return "restarts " + e.Step.Name },
	}
}

func (s *Setup) operator(name string) (world.Operator, error) {
	var names []string
	for _, o := range s.Operators {
		if names = append(names, o.Name); o.Name == name {
			return o, nil
		}
	}
	return world.Operator{}, fmt.Errorf("there is no operator %q; use one of %v", name, names)
}

// rollOut replaces an operator's processes, each once the one before is up again, as a
// Deployment does. It returns when the last of the old ones has gone.
func (r *run) rollOut(s *step.Step, change func(*world.Replica)) bool {
	r.record(s)
	var last *world.Replica
	for _, replica := range r.Replicas {
		if replica.Program.Name != s.Name {
			continue
		}
		if last != nil && !r.awaitReady(last) || !r.awaitReady(replica) {
			return false
		}
		change(replica)
		if last = replica; !r.shutDown(replica) {
			return false
		}
	}
	return true
}

func (r *run) awaitReady(replica *world.Replica) bool {
	giveUp := time.Now().Add(readyWithin)
	return r.Until(func(now time.Time, _ bool) (bool, time.Time) { return replica.Ready() || !now.Before(giveUp), giveUp })
}

func (r *run) shutDown(replica *world.Replica) bool {
	switch p := replica.Process(); {
	case p == nil:
	case !p.Ready():
		r.Kill(p, 0)
	default:
		r.Rest.Disturb(time.Now())
		r.Terminate(p)
		return r.Until(loop.When(p.Dead))
	}
	return true
}
