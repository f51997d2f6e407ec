package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// patience is how long a deletion may wait for the operator with no fault about. It outlasts the
// minute after which some frameworks first retry.
const patience = 70 * time.Second

// A hold is the operator's finalizers on one object.
type hold struct {
	finalizers  []string
	terminating time.Time // zero until the deletion begins
	stuck       bool
}

// followDeletion follows the objects that the operator has given a finalizer.
func (s *Session) followDeletion(object trace.Ref, who Role, c apiserver.Change) {
	h := cmp.Or(s.holds[object], &hold{})
	h.finalizers = slices.DeleteFunc(slices.Clone(c.New.GetFinalizers()), func(finalizer string) bool {
		added := who == byOperator && c.Verb != "delete" && (c.Old == nil || !slices.Contains(c.Old.GetFinalizers(), finalizer))
		return strings.HasPrefix(finalizer, "kubernetes.io/") || !added && !slices.Contains(h.finalizers, finalizer)
	})
	if c.Type == watch.Deleted || len(h.finalizers) == 0 {
		delete(s.holds, object)
		return
	}
	if s.holds[object] = h; c.New.GetDeletionTimestamp() != nil && h.terminating.IsZero() {
		h.terminating = time.Now()
	}
}

// judgeDeletions is called while faults have healed, and reports whether they should stay so for a deletion's sake.
// A deletion that waits for an operator that is not running is not its fault.
func (s *Session) judgeDeletions(now time.Time) (waiting bool) {
	if now.Sub(s.heard) > healFor {
		s.missed = now
		return false
	}
	for _, h := range s.holds {
		if !h.terminating.IsZero() && !h.stuck {
			h.stuck = min(now.Sub(h.terminating), now.Sub(s.since), now.Sub(s.missed)) >= patience
			waiting = waiting || h.terminating.Before(s.since.Add(healFor))
		}
	}
	return waiting
}

// reportDeletions names only what is still there, so a deletion that was merely slow is no finding.
func (s *Session) reportDeletions(r *reports.Report) {
	for _, object := range slices.SortedFunc(maps.Keys(s.holds), func(a, b trace.Ref) int { return cmp.Compare(a.Key(), b.Key()) }) {
		h := s.holds[object]
		waits := fmt.Sprintf("%s is still terminating, on the operator's finalizer %s", object, strings.Join(h.finalizers, ", "))
		if h.stuck {
			r.Findings = once(r.Findings, s.finding("stuck-deletion", object, fmt.Sprintf("%s, after %s with no fault", waits, patience)))
		} else if !h.terminating.IsZero() && time.Since(h.terminating) > faultPause {
			r.Warnings = once(r.Warnings, s.finding("stuck-deletion", object, fmt.Sprintf("%s; it takes %s with no fault to call that stuck", waits, patience)))
		}
	}
}
