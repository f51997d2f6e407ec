package engine

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// advanceVerb lets virtual time pass, while the operators work.
func advanceVerb() verb {
	return verb{
		make: func(r *run, s *step.Step) bool {
			r.record(s)
			r.Rest.Allow(s.For)
			r.Cluster.PassTime(s.For)
			return r.Until(loop.At(time.Now().Add(s.For)))
		},
		tell: func(e *trace.Entry) string { return fmt.Sprintf("lets %s pass", e.Step.For) },
	}
}
