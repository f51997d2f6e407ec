package hunt

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// jobFailure strikes at the create of a Job, whose Pods then end with an error.
var jobFailure = schedule.Departure{Type: podFailure, Variant: fault.FailedJob}

func failsAJob(d schedule.Departure) bool { return d.Variant == jobFailure.Variant }

// failedJobIn returns the Job that the hunt has failed in a run, or nil.
func failedJobIn(o *check.Outcome) metav1.Object {
	for _, e := range o.Intrusions {
		if !failsAJob(*e.Departure) {
			continue
		}
		if i := slices.IndexFunc(o.History, func(c *trace.Change) bool { return c.Version == e.Version }); i >= 0 {
			return o.History[i].New
		}
	}
	return nil
}
