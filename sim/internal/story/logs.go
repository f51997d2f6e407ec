package story

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A logbook holds what each reconcile, or else each process, has logged since it was last heard of.
type logbook map[author][]*trace.Entry

type author struct {
	process   string
	reconcile *trace.Reconcile
}

func (b logbook) add(e *trace.Entry) {
	by := author{e.Actor, e.Reconcile}
	b[by] = append(b[by], e)
}

// bearing is how long a line that belongs to no reconcile is taken to bear on what its process does.
const bearing = time.Minute

// before returns the last few lines that lead to an entry, and forgets all of them. Only what its author does follows from a line.
func (b logbook) before(e *trace.Entry, most int) []*trace.Entry {
	if e.Kind != trace.Request && e.Kind != trace.Read && e.Kind != trace.End && e.Verb != "panic" || e.Verb == unseen {
		return nil
	}
	by := author{e.Actor, e.Reconcile}
	logs := b[by]
	delete(b, by)
	if e.Reconcile == nil {
		logs = slices.DeleteFunc(logs, func(log *trace.Entry) bool { return e.At-log.At > bearing })
	}
	return logs[max(0, len(logs)-most):]
}

// detailed is the least level of a line that a story leaves out, and that a timeline folds.
const detailed = 2

// describeLog is a line with its level and its caller.
func describeLog(e *trace.Entry) string {
	text := e.Text
	if e.Code >= detailed {
		text = fmt.Sprintf("V(%d) %s", e.Code, text)
	}
	if len(e.Stack) > 0 {
		text += fmt.Sprintf("  (%s)", e.Stack[0])
	}
	return text
}
