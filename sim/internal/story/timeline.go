package story

import (
	"fmt"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxMoves bounds a timeline. Of a longer trace it holds the end.
const maxMoves = 10_000

// Timeline returns the moves of a trace, with the stale reads between them.
func Timeline(entries []*trace.Entry) []reports.Move {
	var moves []reports.Move
	for _, e := range entries[max(0, len(entries)-maxMoves):] {
		text := describe(e)
		if text == "" {
			continue
		}
		move := reports.Move{
			At: e.At, Lane: laneOf(e), Text: text, Logs: e.Logs, Object: e.Object.String(),
			Fault: e.Departure != nil, Stale: len(e.Behind) > 0 && e.Kind != trace.Fault,
		}
		changes := e.Changes
		if e.Kind == trace.Read {
			changes = e.Behind
		}
		if len(changes) > 0 {
			move.Object, move.Diff = changes[0].Object.String(), diffOf(changes)
		}
		moves = append(moves, move)
	}
	return moves
}

func diffOf(changes []*trace.Change) string {
	var all []state.Difference
	for _, c := range changes[:min(len(changes), objectsInLine)] {
		all = append(all, state.Changed(c)...)
	}
	return state.Render(all)
}

func describe(e *trace.Entry) string {
	switch e.Kind {
	case trace.Step:
		return describeStep(e)
	case trace.Request:
		return describeRequest(e)
	case trace.Event:
		return "the cache gets " + phrase.Event(e)
	case trace.Notification:
		return describeNotification(e)
	case trace.Start:
		return fmt.Sprintf("reconcile %d of %s begins", e.Reconcile.Number, e.Reconcile.Key)
	case trace.End:
		return fmt.Sprintf("reconcile %d %s", e.Reconcile.Number, describeEnd(e.Reconcile))
	case trace.Builtin:
		return describeBuiltin(e)
	case trace.Fault:
		return describeFault(e)
	case trace.Note:
		return describeNote(e)
	default:
		return describeSeen(e)
	}
}

func describeBuiltin(e *trace.Entry) string {
	if len(e.Changes) == 0 {
		return ""
	}
	text := e.Actor + " " + phrase.Change(e.Changes[0])
	if more := len(e.Changes) - 1; more > 0 {
		text += ", and makes " + phrase.Count(more, "more change")
	}
	return text
}

func describeSeen(e *trace.Entry) string {
	switch {
	case len(e.Behind) > 0:
		return describeRead(e)
	case len(e.Logs) > 0:
		return "logs"
	default:
		return ""
	}
}

func laneOf(e *trace.Entry) string {
	informer := e.Kind == trace.Event || e.Kind == trace.Notification || e.Verb == "watch" ||
		e.Kind == trace.Fault && e.Lane != "" && strings.HasPrefix(e.Lane, e.Object.Kind) && e.Reconcile == nil
	switch {
	case e.Kind == trace.Step || e.Actor == "probe":
		return "user"
	case e.Kind == trace.Builtin || e.Actor == "":
		return "API server"
	case e.Reconcile != nil:
		return fmt.Sprintf("%s worker %d", e.Reconcile.Controller, e.Reconcile.Worker)
	case informer:
		return e.Actor + " informer " + e.Object.Kind
	default:
		return e.Actor
	}
}
