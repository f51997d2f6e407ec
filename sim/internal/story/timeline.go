package story

import (
	"fmt"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A timeline holds the last maxMoves entries of a trace. A move keeps the last logsInMove lines before it, and stackInMove calls.
const (
	maxMoves    = 10_000
	logsInMove  = 50
	stackInMove = 12
)

func (a *Account) listMoves() {
	logs, entries := logbook{}, a.entries[max(0, len(a.entries)-maxMoves):]
	for _, e := range entries {
		if e.Kind == trace.Log {
			logs.add(e)
		} else if text := describe(e); text != "" {
			a.addMove(e, text, logs.before(e, logsInMove))
		}
	}
	// What nothing followed, as before a crash, has a row at the end.
	for _, e := range entries {
		if rest := logs[author{e.Actor, e.Reconcile}]; len(rest) > 0 && rest[0] == e {
			a.addMove(&trace.Entry{At: entries[len(entries)-1].At, Kind: trace.Log, Actor: e.Actor, Reconcile: e.Reconcile},
				"had logged this since its last move", rest[:min(len(rest), logsInMove)])
		}
	}
}

func (a *Account) addMove(e *trace.Entry, text string, logs []*trace.Entry) {
	move := reports.Move{At: e.At, Lane: laneOf(e), Text: text, Object: e.Object.String(), Fault: e.Departure != nil, Stale: isStale(e)}
	changes := e.Changes
	if move.Stale {
		changes = e.Behind
	}
	if len(changes) > 0 {
		move.Object, move.Diff = changes[0].Object.String(), diffOf(changes)
	}
	for _, log := range logs {
		move.Logs = append(move.Logs, describeLog(log))
	}
	for i, frame := range e.Stack[:min(len(e.Stack), stackInMove)] {
		if move.Stack = append(move.Stack, frame.Source()); i > 0 {
			move.Stack[i].Code = ""
		}
	}
	a.moves = append(a.moves, move)
	a.rows[e] = len(a.moves)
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
	case trace.Read:
		return describeRead(e)
	case trace.Reply:
		return describeReply(e)
	case trace.Filter:
		return fmt.Sprintf("a predicate of %s drops the %s of %s", e.Text, e.Verb, e.Object)
	default:
		return ""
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

func describeReply(e *trace.Entry) string {
	switch {
	case e.Err != nil:
		return fmt.Sprintf("gets the error of its %s: %s", phrase.Request(e.Request), phrase.Reason(e.Err))
	case e.Request.Verb == "watch":
		return ""
	}
	return "gets the reply to its " + phrase.Request(e.Request)
}

func laneOf(e *trace.Entry) string {
	if e.Kind == trace.Reply {
		return laneOf(e.Request)
	}
	informer := e.Kind == trace.Event || e.Kind == trace.Filter || e.Kind == trace.Request && e.Version != 0 || e.Kind == trace.Notification || e.Verb == "watch" ||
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
