package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// RefusedPods asks about a workload that the API server has taken, and whose Pods or claims it then finds invalid.
// The operator gets no error, and the fault may lie with what the user gave it, so this is always a question.
const RefusedPods Name = "refused-pods"

// retriedWithin is longer than a built-in controller waits before it tries again.
const retriedWithin = 90 * time.Second

var refusedPods = &Check{Name: RefusedPods, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	entries := o.Trace[:o.End.Entries]
	for _, e := range slices.Backward(entries) {
		if e.At < entries[len(entries)-1].At-retriedWithin {
			break
		}
		if !apierrors.IsInvalid(e.Refusal) {
			continue
		}
		if i := slices.IndexFunc(o.History, func(c *trace.Change) bool {
			return strings.HasSuffix(e.Name, fmt.Sprintf(" %s %s/%s", c.Object.Kind, c.Object.Namespace, c.Object.Name))
		}); i >= 0 {
			workload := o.History[i].Object
			return []*Failure{{
				Check: RefusedPods, Cause: workload.Kind, Object: workload, Run: o, Entries: o.End.Entries, Question: true, Compared: true,
				Message: fmt.Sprintf("%s never gets its Pods, since the API server refuses what it asks for: %v", workload, e.Refusal),
			}}
		}
	}
	return nil
}}
