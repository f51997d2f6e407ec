package worker

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
)

// A sum adds answers up in the order of their tasks, and ends where one process would have stopped.
type sum struct {
	options campaign.Options
	report  *reports.Report
	// told mentions the findings and questions of every answer so far. Tasks are handed out in
	// order, so each of those comes before any task that is yet to be.
	told reports.Report

	// early holds the answers that wait for the one whose turn it is.
	early      map[int]*answer
	turn       int
	unfinished []reports.Finding
	over       bool
}

func newSum(options campaign.Options) sum {
	return sum{options: options, report: options.NewReport(), early: map[int]*answer{}}
}

// add takes the answer to the task at a place, and reports whether no later task is needed.
func (s *sum) add(place int, a *answer) (enough bool) {
	s.told.Findings = mention(s.told.Findings, a.Report.Findings)
	s.told.Questions = mention(s.told.Questions, a.Report.Questions)
	for s.early[place] = a; s.early[s.turn] != nil && !s.over; s.turn++ {
		s.take(s.early[s.turn])
		delete(s.early, s.turn)
	}
	return s.over || s.ends(a)
}

func mention(told, found []reports.Finding) []reports.Finding {
	for _, f := range found {
		if !hasKey(told, f.Key) {
			told = append(slices.Clip(told), campaign.Mention(f))
		}
	}
	return told
}

func hasKey(findings []reports.Finding, key string) bool {
	return slices.ContainsFunc(findings, func(f reports.Finding) bool { return f.Key == key })
}

func (s *sum) ends(a *answer) bool { return a.Last || s.options.FailFast && len(a.Report.Findings) > 0 }

func (s *sum) take(a *answer) {
	s.over = s.ends(a)
	for _, f := range a.Report.Unfinished {
		if f.Key == "" || !hasKey(s.unfinished, f.Key) {
			s.unfinished = append(s.unfinished, f)
			s.over = s.over || campaign.GivesUp(s.unfinished)
		}
	}
	if s.turn == 0 {
		s.report = a.Report
		return
	}
	var err error
	if s.report, err = reports.Merge(s.report, a.Report); err != nil {
		panic(fmt.Sprintf("the run of seed %d does not fit its campaign: %v", a.Report.Seed, err))
	}
}

func (s *sum) conclude(interrupted bool) *reports.Report {
	if interrupted && s.report.Runs < s.options.Runs {
		s.report.Unfinished = append(s.report.Unfinished, s.options.Interrupted(s.report.Runs))
	}
	s.report.Conclude()
	return s.report
}
