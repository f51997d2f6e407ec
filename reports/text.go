package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reconsim/reconsim/internal/plain"
)

// WriteText renders the report for a person at a terminal. Findings are told in
// full, and questions with the rule that accepts them. Warnings, and among several
// scenarios those with no finding, are folded. It uses colour only if w is a
// terminal and NO_COLOR is not set.
func (r *Report) WriteText(w io.Writer) error {
	out := textFor(w)
	out.report(r)
	_, err := io.WriteString(w, out.String())
	return err
}

// String returns what WriteText writes, without colour.
func (r *Report) String() string {
	out := new(text)
	out.report(r)
	return out.String()
}

func (t *text) report(r *Report) {
	campaigns := r.campaigns()
	for i, c := range campaigns {
		open := len(campaigns) == 1 || c.eventful()
		if i > 0 && (open || campaigns[i-1].eventful()) {
			t.line()
		}
		t.headline(c)
		if open {
			t.opened(c)
		} else {
			t.facts(c.remarks())
		}
	}
	if len(campaigns) > 1 {
		t.line()
		t.headline(r)
		t.facts(r.provenance())
	}
}

func (t *text) headline(r *Report) {
	name := ""
	if r.Name != "" {
		name = t.paint(bold, plain.Line(r.Name)) + ": "
	}
	t.line(t.paint(verdictStyles[r.Verdict], strings.ToUpper(plain.Line(string(r.Verdict)))), "  ", name, r.summary())
}

func (t *text) opened(r *Report) {
	for _, f := range slices.Concat(r.Findings, r.Unfinished) {
		t.line()
		t.finding(r, f)
	}
	for _, q := range r.Questions {
		t.line()
		t.question(r, q)
	}
	if len(r.Questions) > fewQuestions {
		t.line()
		t.line("  ", t.paint(faint, fmt.Sprintf("Of more than %d questions, the stories are only in report.html, which --report or Config.ReportDir writes.", fewQuestions)))
	}
	if len(r.Findings)+len(r.Unfinished)+len(r.Questions) > 0 && len(r.remarks())+len(r.facts()) > 0 {
		t.line()
	}
	t.facts(slices.Concat(r.remarks(), r.facts()))
}

// eventful reports whether a campaign has more to tell than that it passed.
func (r *Report) eventful() bool { return r.Verdict != Passed || len(r.Findings)+len(r.Questions) > 0 }

// remarks are the warnings, the known findings that have gone and the notes, a line each.
func (r *Report) remarks() []fact {
	var remarks []fact
	for _, w := range r.Warnings {
		remarks = append(remarks, fact{"warning", fmt.Sprintf("%s: %s (seed %d)", w.Check, w.Message, w.Seed)})
	}
	for _, gone := range r.gone() {
		remarks = append(remarks, fact{"gone", gone})
	}
	for _, note := range r.Notes {
		remarks = append(remarks, fact{"note", note})
	}
	return remarks
}

func (t *text) facts(facts []fact) {
	for _, f := range facts {
		s := faint
		if f.Label == "warning" {
			s = yellow
		}
		if f.Value != "" {
			t.hang("  "+t.paint(s, pad(f.Label, 11))+"  ", 15, normal, f.Value)
		}
	}
}

func (t *text) finding(r *Report, f Finding) {
	title, s := plain.Line(f.Check), alarm
	if !f.fails() {
		title, s = title+" ("+f.standing()+")", good
	} else if r.Verdict != Failed {
		s = caution
	}
	t.hang("  "+t.paint(s, title)+": ", 4, bold, f.Message)
	// The stories of known findings would bury a new one. A single run is made to see one.
	if !f.Known || r.Runs == 1 {
		t.account(r, f)
	}
}

// fewQuestions is how many questions a person reads with their stories. More are only listed.
const fewQuestions = 3

func (t *text) question(r *Report, q Finding) {
	t.hang("  "+t.paint(caution, plain.Line(q.Check)+" (question)")+": ", 4, bold, q.Message)
	if len(r.Questions) <= fewQuestions {
		t.account(r, q)
	} else {
		t.cause(q.Cause)
		t.diff(q.Diff)
		t.commands([]fact{{"accept", q.Accept}, {"replay", q.ReplayFile}})
	}
}

// account tells all of a finding but its heading.
func (t *text) account(r *Report, f Finding) {
	t.cause(f.Cause)
	if occurrence := f.occurrence(r.Runs); occurrence != "" {
		t.line("    ", t.paint(faint, occurrence))
	}
	t.story(f.Story, "    ")
	t.diff(f.Diff)
	if f.Passing != nil {
		t.paragraph(faint, f.Passing.heading())
		t.story(f.Passing.Story, "    ")
	}
	t.paragraph(faint, f.Stack)
	t.paragraph(yellow, f.caveat(r.Mode))
	t.workload(f.Workload)
	if cmp.Or(f.Accept, f.Repeat, f.ReplayFile) != "" {
		t.line()
	}
	t.commands([]fact{{"accept", f.Accept}, {"repeat", f.Repeat}, {"replay", f.ReplayFile}, {"rerun", f.rerun()}})
}

func (t *text) cause(c *Cause) {
	if c == nil {
		return
	}
	t.hang("    "+t.paint(caution, "cause")+": ", 11, normal, c.explanation())
	for _, s := range c.Sources {
		t.line(strings.Repeat(" ", 11), t.paint(cyan, plain.Line(s.place())), "  ", t.paint(faint, plain.Line(s.Code)))
	}
}

// commands writes lines that are meant to be copied, so it never wraps them.
func (t *text) commands(commands []fact) {
	for _, c := range commands {
		if c.Value != "" {
			t.line("    ", pad(c.Label+":", 8), t.paint(cyan, plain.Line(c.Value)))
		}
	}
}

func (t *text) workload(workload string) {
	if workload != "" {
		t.paragraph(faint, "The workload, to paste into a test:")
	}
	for _, line := range plain.Lines(workload) {
		t.line("      ", line)
	}
}

// story writes a table of time, actor and text. A first column marks faults and
// stale reads, so that they stand out without colour too.
func (t *text) story(story []Line, margin string) {
	if len(story) == 0 {
		return
	}
	clockWidth, actorWidth := 0, 0
	for _, l := range story {
		clockWidth = max(clockWidth, len(clock(l.At)))
		actorWidth = max(actorWidth, utf8.RuneCountInString(plain.Line(l.Actor)))
	}
	indent := len(margin+"fault ") + clockWidth + 2 + actorWidth + 2
	t.line()
	for _, l := range story {
		mark, s := l.mark()
		head := margin + t.paint(s, pad(mark, 5)) + " " + t.paint(faint, fmt.Sprintf("%*s", clockWidth, clock(l.At))) +
			"  " + pad(plain.Line(l.Actor), actorWidth) + "  "
		for _, log := range l.Logs {
			t.hang(head+t.paint(faint, "| "), indent+2, faint, log)
			head = strings.Repeat(" ", indent)
		}
		t.hang(head, indent, s, l.sentence())
	}
}

func (l Line) sentence() string {
	if l.Source.File == "" {
		return l.Text
	}
	return l.Text + "  (" + l.Source.String() + ")"
}

func (l Line) mark() (string, style) {
	switch {
	case l.Wrong:
		return "wrong", alarm
	case l.Fault:
		return "fault", red
	case l.Stale:
		return "stale", yellow
	}
	return "", normal
}

var diffStyles = map[string]style{"-": red, "+": green, "@": cyan}

func (t *text) diff(diff string) {
	for i, line := range plain.Lines(diff) {
		if i == 0 {
			t.line()
		}
		t.line("    ", t.paint(diffStyles[line[:min(1, len(line))]], line))
	}
}

func pad(s string, width int) string { return fmt.Sprintf("%-*s", width, s) }
