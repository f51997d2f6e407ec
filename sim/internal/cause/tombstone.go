package cause

import (
	"fmt"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// tombstone finds a handler that takes a DeletedFinalStateUnknown for an object.
func tombstone(q *inquiry) *found {
	panicked := entries(q.Trace).where(func(e *trace.Entry) bool {
		return isPanic(e) && strings.Contains(e.Detail, "DeletedFinalStateUnknown")
	}).first()
	if q.Check != "panic" || panicked == nil {
		return nil
	}
	return &found{lines: linesOf(panicked), text: fmt.Sprintf("The type assertion%s expects an object. "+
		"A deletion that an informer finds only by listing again comes wrapped in a cache.DeletedFinalStateUnknown.", at(panicked))}
}
