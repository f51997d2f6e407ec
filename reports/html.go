package reports

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/reports/internal/page"
)

func renderHTML(r *Report) ([]byte, error) {
	p := page.Page{Campaign: pageHead(r), Mode: plain.Line(r.Mode), GoVersion: plain.Line(r.GoVersion)}
	for _, c := range r.campaigns() {
		p.Add(pageCampaign(c))
	}
	return p.Render()
}

func pageHead(r *Report) page.Campaign {
	return page.Campaign{
		Name:    plain.Line(cmp.Or(r.Name, "reconsim")),
		Verdict: plain.Line(string(r.Verdict)),
		Summary: capital(r.summary()),
		Digest:  plain.Line(r.Digest),
	}
}

func pageCampaign(r *Report) page.Campaign {
	c := pageHead(r)
	for _, f := range r.Findings {
		c.Findings = append(c.Findings, pageFinding(r, f, cmp.Or(page.Role(f.standing()), page.Failure)))
	}
	for _, f := range r.Unfinished {
		c.Findings = append(c.Findings, pageFinding(r, f, page.Unfinished))
	}
	for _, f := range r.Questions {
		c.Findings = append(c.Findings, pageFinding(r, f, page.Question))
	}
	for _, f := range r.Warnings {
		c.Findings = append(c.Findings, pageFinding(r, f, page.Warning))
	}
	c.Notes, c.Explored = plainAll(append(r.gone(), r.Notes...)), pageExplored(r)
	c.NeverFired, c.NoneFired = plain.Line(strings.Join(r.Explored.neverFired(), ", ")), r.Explored.fired() == ""
	return c
}

func pageFinding(r *Report, f Finding, role page.Role) page.Finding {
	shown := page.Finding{
		Role: role, Check: plain.Line(f.Check), Message: plain.Text(f.Message),
		Occurrence: f.occurrence(r.Runs), Caveat: plain.Text(f.caveat(r.Mode)),
		Diff: plain.Lines(f.Diff), Stack: plain.Text(f.Stack),
		Accept: plain.Line(f.Accept), Workload: plain.Text(f.Workload),
		Repeat: plain.Line(f.Repeat), Rerun: plain.Line(f.Rerun), ReplayFile: plain.Line(f.ReplayFile), Saved: f.Replay != nil,
		Cause: plain.Text(f.Cause.explanation()), Sources: pageSources(f.Cause.sources()...),
		Story: pageStory(f.Story), Run: pageRun(f),
	}
	if p := f.Passing; p != nil {
		shown.Passing = &page.Passing{Change: plain.Line(p.Change), Story: pageStory(p.Story)}
		from := min(max(p.From, 0), len(shown.Story))
		shown.Story, shown.Passing.Failing = shown.Story[:from], shown.Story[from:]
	}
	return shown
}

func pageStory(story []Line) []page.Move {
	var rows []page.Move
	for _, l := range story {
		row := pageMove(Move{At: l.At, Lane: l.Actor, Text: l.Text, Logs: l.Logs, Stack: []Source{l.Source}})
		row.Mark, _ = l.mark()
		row.Number = l.Move
		rows = append(rows, row)
	}
	return rows
}

func pageRun(f Finding) page.Run {
	var run page.Run
	for _, m := range f.Timeline {
		run.Moves = append(run.Moves, pageMove(m))
	}
	for _, s := range f.Series {
		run.Series = append(run.Series, pageSeries(s))
	}
	for _, c := range f.Caches {
		run.Caches = append(run.Caches, page.Cached{
			Move: c.Move, Cache: plain.Line(c.Cache), Object: plain.Line(c.Object), Cached: c.Cached, Stored: c.Stored, Diff: plain.Lines(c.Diff),
		})
	}
	return run
}

func pageMove(m Move) page.Move {
	mark, _ := Line{Fault: m.Fault, Stale: m.Stale}.mark()
	return page.Move{
		Millis: millis(m.At), Clock: clock(m.At), Lane: plain.Line(m.Lane), Text: plain.Text(m.Text), Mark: mark,
		Object: plain.Line(m.Object), Diff: plain.Lines(m.Diff), Logs: plainAll(m.Logs), Stack: pageSources(m.Stack...),
	}
}

func pageSources(sources ...Source) []page.Source {
	var shown []page.Source
	for _, s := range sources {
		if s.File != "" {
			shown = append(shown, page.Source{
				Short: plain.Line(s.String()), Place: plain.Line(s.place()), Function: plain.Line(s.Function), Code: plain.Line(s.Code),
			})
		}
	}
	return shown
}

func pageSeries(s Series) page.Series {
	shown := page.Series{Object: plain.Line(s.Object), Field: plain.Line(s.Field)}
	for _, p := range s.Points {
		shown.Points = append(shown.Points, page.Point{Millis: millis(p.At), Value: p.Value, Move: p.Move, Gone: p.Gone})
	}
	return shown
}

func pageExplored(r *Report) page.Explored {
	e := r.Explored
	shown := page.Explored{
		Totals: []page.Total{
			{Label: "runs", Value: number(r.Runs)},
			{Label: "distinct schedules", Value: e.Schedules.figure()},
			{Label: "end states", Value: e.EndStates.figure()},
			{Label: "moves", Value: number(e.Moves)},
			{Label: "undisturbed runs", Value: number(e.Undisturbed)},
		},
		Converge: e.Converge.bars(),
		Median:   e.Converge.Median().String(),
		Worst:    e.Converge.Worst().String(),
	}
	for _, c := range e.Covered {
		shown.Totals = append(shown.Totals, page.Total{Label: plain.Line(c.Name), Value: c.share()})
		for _, left := range c.LeftOut {
			shown.LeftOut = append(shown.LeftOut, plain.Line(c.Name+": "+left))
		}
	}
	for _, f := range e.Faults {
		shown.Faults = append(shown.Faults, page.Bar{Label: plain.Line(f.Name), Count: f.Fired, Value: number(f.Fired), Note: number(f.Enabled)})
	}
	for _, c := range e.Controllers {
		reconciles := number(c.Reconciles)
		if c.Reconciles == 0 {
			reconciles = "–" // They cannot be seen in a plain client-go program.
		}
		shown.Controllers = append(shown.Controllers, [3]string{plain.Line(c.Name), reconciles, number(c.Writes)})
	}
	return shown
}

// binLimits rise about evenly on a logarithmic scale, as times to converge do.
var binLimits = []time.Duration{
	10 * time.Millisecond, 30 * time.Millisecond, 100 * time.Millisecond, 300 * time.Millisecond,
	time.Second, 3 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 3 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour,
}

// bars returns a histogram, from the first bin that holds a run to the last.
func (s Spread) bars() []page.Bar {
	if len(s.buckets) == 0 {
		return nil
	}
	counts := make([]int, len(binLimits)+1)
	for _, b := range s.buckets {
		counts[b.bin()] += b.Count
	}
	var bars []page.Bar
	for bin := s.buckets[0].bin(); bin <= s.buckets[len(s.buckets)-1].bin(); bin++ {
		bars = append(bars, page.Bar{Label: binLabel(bin), Count: counts[bin], Value: number(counts[bin])})
	}
	return bars
}

func (b bucket) bin() int {
	bin := 0
	for bin < len(binLimits) && b.Millis > binLimits[bin].Milliseconds() {
		bin++
	}
	return bin
}

func binLabel(bin int) string {
	switch {
	case bin == len(binLimits):
		return "longer"
	case binLimits[bin] >= time.Minute:
		return fmt.Sprintf("≤ %dm", binLimits[bin]/time.Minute)
	}
	return "≤ " + binLimits[bin].String()
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func plainAll(texts []string) []string {
	var all []string
	for _, text := range texts {
		all = append(all, plain.Text(text))
	}
	return all
}
