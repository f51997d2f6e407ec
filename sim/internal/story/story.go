package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// A story is cut down to shortStory lines, unless its steps and faults alone
	// are more. It is never longer than longStory.
	shortStory = 15
	longStory  = 40
	// Of the log lines beside one line, the last logsInLine are kept, and logInLine characters of each.
	logsInLine = 4
	logInLine  = 300
	// objectsInLine is how many creates or deletes share a line, if one reconcile makes them at one place in the code.
	objectsInLine = 3
)

// A line is a sentence that may yet be cut.
type line struct {
	reports.Line
	// first and entry are the first and the last that the line tells of.
	first, entry *trace.Entry
	// anchor is set for what the story is told for: steps, faults, the first and the
	// last read that lacks a change, and the work that a probe brings to light.
	anchor bool
	// verb and objects are those of a line that only creates or only deletes.
	verb    string
	objects []string
	repeats int
}

type teller struct {
	helpers
	// subject is the object that the failure is about.
	subject trace.Ref
	// words are those of a failure that has no subject, as that of a user's condition has not.
	words []string
	lines []*line
	logs  logbook
	// overtaken holds, for each failed request whose reply is on its way, the last event that its process has got since.
	overtaken map[*trace.Entry]*trace.Entry
	// troubled holds the reconciles that had a request fail.
	troubled map[*trace.Reconcile]bool
	// written holds the fields of the subject that the operator changed last.
	written []string
	// probed is set from a probe until the first write of the subject.
	probed bool
}

// tell returns the moves of a trace that matter to a failure about the subject, and each entry of the evidence, whatever it is.
func (h helpers) tell(entries []*trace.Entry, subject trace.Ref, evidence []*trace.Entry, words ...string) []*line {
	t := &teller{helpers: h, subject: subject, words: words, logs: logbook{}, troubled: map[*trace.Reconcile]bool{}, overtaken: map[*trace.Entry]*trace.Entry{}}
	for _, e := range entries {
		if t.take(e); slices.Contains(evidence, e) {
			if text := strings.TrimPrefix(describe(e), actorOf(e)+" "); t.last().entry != e && text != "" {
				t.add(e, text)
			}
			t.last().anchor = true
		}
		if last := t.last(); last.entry == e && last.repeats == 0 {
			for _, log := range t.logs.before(e, logsInLine) {
				last.Logs = append(last.Logs, phrase.Cut(log.Text, logInLine))
			}
		}
	}
	t.lines = foldRounds(withoutIdleProbes(t.lines))
	return t.trimmed()
}

func actorOf(e *trace.Entry) string {
	switch {
	case e.Reconcile != nil:
		return e.Reconcile.String()
	case e.Actor == "":
		return "cluster"
	default:
		return e.Actor
	}
}

func (t *teller) take(e *trace.Entry) {
	switch e.Kind {
	case trace.Step:
		if e.Err == nil {
			t.add(e, describeStep(e)).anchor = e.Step.Verb != step.Settle
		}
	case trace.Request:
		t.takeRequest(e)
		if t.probed && e.Object == t.subject && len(e.Changes) > 0 {
			t.last().anchor, t.probed = true, false
		}
	case trace.Fault:
		t.add(e, describeFault(e))
	case trace.Read:
		if len(e.Behind) > 0 {
			t.addStale(e, describeRead(e))
		}
	case trace.End:
		t.takeEnd(e)
	case trace.Builtin:
		t.takeBuiltin(e)
	case trace.Note:
		t.add(e, describeNote(e)).anchor = true
		t.probed = t.probed || isProbe(t.last())
		if e.Verb == "start" {
			delete(t.logs, author{process: e.Actor}) // What the last process logged led to nothing that this one does.
		}
	case trace.Notification:
		if e.Verb == "tombstone" {
			t.add(e, describeNotification(e)).anchor = true
		}
	case trace.Event, trace.Reply:
		t.takeArrival(e)
	case trace.Log:
		if e.Code < detailed {
			t.logs.add(e)
		}
	default:
	}
}

// takeArrival tells of an error that reaches its caller only after the event of its own write has reached the cache.
func (t *teller) takeArrival(e *trace.Entry) {
	if e.Kind == trace.Reply {
		if event := t.overtaken[e.Request]; event != nil {
			t.add(e, fmt.Sprintf("is told of that error only now, after its cache got %s", phrase.Event(event)))
		}
		delete(t.overtaken, e.Request)
		return
	}
	for request := range t.overtaken {
		if request.Actor == e.Actor && slices.ContainsFunc(request.Changes, func(c *trace.Change) bool { return c.Version == e.Version }) {
			t.overtaken[request] = e
		}
	}
}

func (t *teller) last() *line {
	if len(t.lines) == 0 {
		return &line{entry: &trace.Entry{}}
	}
	return t.lines[len(t.lines)-1]
}

// add appends a line, unless it repeats the one before.
func (t *teller) add(e *trace.Entry, text string) *line {
	if last := t.last(); last.Text == text && last.entry.Actor == e.Actor && e.Kind != trace.Step && !isStale(e) {
		last.repeats, last.entry = last.repeats+1, e
		return last
	}
	l := &line{Line: reports.Line{At: e.At, Actor: actorOf(e), Text: text, Fault: e.Departure != nil}, first: e, entry: e, anchor: e.Departure != nil}
	if len(e.Stack) > 0 {
		l.Source = t.site(e.Stack).Source()
	}
	t.lines = append(t.lines, l)
	return l
}

func (t *teller) addStale(e *trace.Entry, text string) {
	var alike []*line
	for _, l := range t.lines {
		if l.Stale && l.entry.Behind[0] == e.Behind[0] {
			alike = append(alike, l)
		}
	}
	if len(alike) > 1 {
		alike[len(alike)-1].anchor = false
	}
	l := t.add(e, text)
	l.Stale, l.anchor = true, true
}

func (t *teller) takeRequest(e *trace.Entry) {
	if e.Departure == nil && (e.IsLookup() && (e.Err == nil || e.Code == 404) || e.Err == nil && len(e.Changes) == 0 && e.Verb != "call") {
		return
	}
	if e.Err != nil && len(e.Changes) > 0 {
		t.overtaken[e] = nil
	}
	t.troubled[e.Reconcile] = t.troubled[e.Reconcile] || e.Err != nil
	for _, c := range e.Changes {
		t.noteWritten(c)
	}
	text := describeRequest(e)
	verb, object, _ := strings.Cut(text, " ")
	if verb != "creates" && verb != "deletes" || strings.Contains(object, ",") {
		t.add(e, text)
		return
	}
	l := t.last()
	if l.verb != verb || l.Actor != actorOf(e) || len(e.Stack) > 0 && l.Source != t.site(e.Stack).Source() {
		l = t.add(e, text)
	}
	l.verb, l.objects, l.entry = verb, append(l.objects, object), e
}

// takeEnd tells how a reconcile ended if a request of it failed, or it did.
func (t *teller) takeEnd(e *trace.Entry) {
	last := t.last()
	switch {
	case e.Err != nil && t.troubled[e.Reconcile] && last.entry.Reconcile == e.Reconcile && !e.Reconcile.Terminal && len(t.logs[author{e.Actor, e.Reconcile}]) == 0:
		// That it passes the error on goes without saying.
	case e.Err != nil || t.troubled[e.Reconcile] && last.entry.Reconcile == e.Reconcile && last.entry.Err != nil:
		t.add(e, describeEnd(e.Reconcile))
	}
}

// takeBuiltin tells what a built-in controller does to the subject or to what the failure names, and what it deletes.
func (t *teller) takeBuiltin(e *trace.Entry) {
	for _, c := range e.Changes {
		if (c.Object == t.subject || slices.Contains(t.words, c.Object.Name)) && t.answersOperator(c) || c.New == nil && (c.Object.Kind == t.subject.Kind || t.mentioned(c.Object)) {
			t.add(e, phrase.Change(c))
		}
	}
}

// answersOperator reports whether a built-in controller's change makes or ends an
// object, or sets a field that the operator has just changed. The rest is routine.
func (t *teller) answersOperator(c *trace.Change) bool {
	if c.Old == nil || c.New == nil || c.Old.GetDeletionTimestamp() == nil && c.New.GetDeletionTimestamp() != nil {
		return true
	}
	owners := len(c.Old.GetOwnerReferences()) != len(c.New.GetOwnerReferences())
	return owners || slices.ContainsFunc(state.Changed(c), func(d state.Difference) bool { return slices.Contains(t.written, d.Path) })
}

func (t *teller) noteWritten(c *trace.Change) {
	if c.Object != t.subject || c.Old == nil || c.New == nil {
		return
	}
	t.written = nil
	for _, d := range state.Changed(c) {
		t.written = append(t.written, d.Path)
	}
}

func (t *teller) mentioned(object trace.Ref) bool {
	return slices.ContainsFunc(t.lines[max(0, len(t.lines)-longStory):], func(l *line) bool {
		return l.entry.Object == object && l.entry.Departure != nil && l.entry.Departure.Type == schedule.Lag
	})
}

func describeNote(e *trace.Entry) string {
	if len(e.Stack) > 0 {
		return strings.TrimSuffix(e.Text, " ("+e.Stack[0].String()+")")
	}
	if e.Err != nil {
		return e.Text + ": " + phrase.Cut(e.Err.Error(), 200)
	}
	return e.Text
}

func describeNotification(e *trace.Entry) string {
	if e.Verb == "tombstone" {
		return fmt.Sprintf("a handler of %s is given a tombstone for %s", e.Text, e.Object)
	}
	return fmt.Sprintf("a handler of %s hears of the %s of %s", e.Text, e.Verb, e.Object)
}

// trimmed keeps the lines that are nearest to an anchor or to the end, and says where it has cut.
func (t *teller) trimmed() []*line {
	order := t.byImportance()
	anchors := 0
	for _, l := range t.lines {
		if l.anchor && !l.Stale {
			anchors++
		}
	}
	limit := min(max(shortStory, 2*anchors+3), longStory)
	for keep := min(len(order), limit); ; keep-- {
		if lines := t.only(order[:keep]); len(lines) <= limit {
			return lines
		}
	}
}

func (t *teller) byImportance() []int {
	distance, order := make([]int, len(t.lines)), make([]int, len(t.lines))
	since := 0
	for i, l := range t.lines {
		if since++; l.anchor {
			since = 0
		}
		order[i], distance[i] = i, 2*min(since, len(t.lines)-i-1)
		if l.anchor && !l.Stale || i == len(t.lines)-1 {
			distance[i] = -1
		}
		if i+1 < len(t.lines) && t.lines[i+1].Fault || len(l.entry.Changes) > 0 && slices.Contains(t.words, l.entry.Object.Name) {
			distance[i] = min(distance[i], 2)
		}
		if slices.ContainsFunc(l.entry.Changes, func(c *trace.Change) bool { return c.Object == t.subject && c.New == nil }) {
			distance[i] = min(distance[i], 1)
		}
		if l.entry.Object == t.subject && distance[i] > 0 {
			distance[i] = distance[i]/2 + 1
		}
	}
	// Of equals, the later lines are nearer to the failure.
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(distance[a]-distance[b], b-a) })
	return order
}

func (t *teller) only(kept []int) []*line {
	var lines []*line
	next := 0
	for _, i := range slices.Sorted(slices.Values(kept)) {
		switch gap := i - next; {
		case gap == 1:
			lines = append(lines, t.lines[next].finished())
		case gap > 1:
			lines = append(lines, leftOut(t.lines[next:i]))
		}
		lines, next = append(lines, t.lines[i].finished()), i+1
	}
	return lines
}

func leftOut(lines []*line) *line {
	text, stale := fmt.Sprintf("%d lines left out", len(lines)), 0
	for _, l := range lines {
		if l.Stale {
			stale++
		}
	}
	if stale > 0 {
		text += ", with " + phrase.Count(stale, "stale read")
	}
	return &line{Line: reports.Line{At: lines[0].At, Actor: "…", Text: text}, first: lines[0].first}
}

func (l *line) finished() *line {
	done := *l
	done.Logs = done.Logs[max(0, len(done.Logs)-logsInLine):]
	if n := len(l.objects); n > objectsInLine {
		done.Text = fmt.Sprintf("%s %s and %d more", l.verb, strings.Join(l.objects[:objectsInLine-1], ", "), n-objectsInLine+1)
	} else if n > 1 {
		done.Text = fmt.Sprintf("%s %s and %s", l.verb, strings.Join(l.objects[:n-1], ", "), l.objects[n-1])
	}
	if l.repeats > 0 && l.entry.Verb == "call" && l.entry.Reconcile != l.first.Reconcile {
		done.Text += fmt.Sprintf(" (%d times, the last in %s)", l.repeats+1, actorOf(l.entry))
	} else if l.repeats > 0 {
		done.Text += fmt.Sprintf(" (%d times)", l.repeats+1)
	}
	return &done
}
