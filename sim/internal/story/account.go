package story

import (
	"slices"
	"strings"
	"unicode"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// passingLines bounds the story of a passing run.
const passingLines = 7

// An Account is one run, ready to be told in several ways that agree with each other.
type Account struct {
	entries []*trace.Entry
	helpers helpers
	moves   []reports.Move
	// rows holds the place of an entry in the timeline, from 1.
	rows map[*trace.Entry]int
	// told holds the entry of each line of the story.
	told []*trace.Entry
}

// Of returns the account of a whole trace.
func Of(entries []*trace.Entry) *Account {
	a := &Account{entries: withStaleReads(entries), helpers: helpersIn(entries), rows: map[*trace.Entry]int{}}
	a.listMoves()
	return a
}

// Timeline returns every move, with the reads and the replies between them.
func (a *Account) Timeline() []reports.Move { return a.moves }

// Entry returns what stands at a place of the timeline, from 1, or else the nearest move before it.
func (a *Account) Entry(row int) *trace.Entry {
	at := slices.IndexFunc(a.entries, func(e *trace.Entry) bool { return a.rows[e] == row })
	for _, e := range slices.Backward(a.entries[:at+1]) {
		if e.IsMove() || e.Kind == trace.Reply {
			return e
		}
	}
	return nil
}

// Story tells, of the trace's first entries, those that matter to a failure about the subject, with
// the evidence for its cause among them. It ends with what is wrong.
func (a *Account) Story(first []*trace.Entry, subject trace.Ref, evidence []*trace.Entry, wrong string) []reports.Line {
	var story []reports.Line
	a.told = nil
	told := a.entries[:len(withStaleReads(first))]
	var words []string
	if subject == (trace.Ref{}) {
		words = strings.FieldsFunc(wrong, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'/:,;()[]`, r) })
	}
	for _, l := range a.helpers.tell(told, subject, evidence, words...) {
		l.Move = a.rows[l.first]
		story, a.told = append(story, l.Line), append(a.told, l.first)
	}
	if n := len(story); n > 0 && a.told[n-1].Verb == "panic" {
		story[n-1].Wrong = true
		return story
	}
	wrong, _, _ = strings.Cut(wrong, "\n")
	end := reports.Line{Actor: "check", Text: wrong, Wrong: true}
	if len(told) > 0 {
		end.At = told[len(told)-1].At
	}
	return append(story, end)
}

// Beside tells a run that passes, from the first move at which it parts from this one. It follows Story.
func (a *Account) Beside(passing []*trace.Entry, change string, subject trace.Ref) *reports.PassingRun {
	other := withStaleReads(passing)
	ours, theirs := trace.Parting(a.entries, other)
	run := &reports.PassingRun{Change: change}
	for _, e := range a.told {
		if slices.Index(a.entries, e) < ours {
			run.From++
		}
	}
	rest := other[theirs:]
	lines := a.helpers.tell(rest, subject, rest[:min(1, len(rest))])
	if n := len(lines); n > 1 && lines[n-1].first.Step != nil && lines[n-1].first.Step.Settles() {
		lines = lines[:n-1]
	}
	for _, l := range lines[:min(len(lines), passingLines-1)] {
		run.Story = append(run.Story, l.Line)
	}
	end := reports.Line{Actor: "check", Text: "holds"}
	if len(lines) >= passingLines {
		end.Actor, end.Text = "…", "and so on, until every check holds"
	}
	if len(other) > 0 {
		end.At = other[len(other)-1].At
	}
	run.Story = append(run.Story, end)
	return run
}

// unseen is the verb of a read that is only inferred from the write after it.
const unseen = "unseen"

// withStaleReads decides which stale reads are told. One that a reconcile repeats is told once.
// Where reads cannot be seen, one stands before each batch of writes that is sent while a cache is behind.
func withStaleReads(entries []*trace.Entry) []*trace.Entry {
	type reading struct {
		by     *trace.Reconcile
		object trace.Ref
		lacks  *trace.Change
	}
	var kept []*trace.Entry
	told, lastWrite := map[reading]bool{}, map[string]*trace.Entry{}
	for _, e := range entries {
		switch {
		case isStale(e) && e.Reconcile != nil:
			read := reading{e.Reconcile, e.Object, e.Behind[0]}
			if told[read] {
				continue
			}
			told[read] = true
		case e.Kind == trace.Request && !e.IsLookup():
			last := lastWrite[e.Actor]
			if len(e.Behind) > 0 && (last == nil || last.Name != e.Name || len(last.Behind) == 0 || last.Behind[0] != e.Behind[0]) {
				kept = append(kept, &trace.Entry{Kind: trace.Read, At: e.At, Actor: e.Actor, Reconcile: e.Reconcile, Verb: unseen, Object: e.Object, Behind: e.Behind})
			}
			lastWrite[e.Actor] = e
		}
		kept = append(kept, e)
	}
	return kept
}

func isStale(e *trace.Entry) bool { return e.Kind == trace.Read && len(e.Behind) > 0 }
