package campaign

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
)

// Part returns the report of only what work adds, for a campaign that several processes share. Of
// the findings that another part has told, it only counts those that come again. last is set if
// the campaign is not to go on.
func (c *Campaign) Part(told *reports.Report, work func()) (part *reports.Report, last bool, err error) {
	c.Reset()
	c.Report.Findings, c.Report.Questions = slices.Clone(told.Findings), slices.Clone(told.Questions)
	work()
	if part, err = c.Conclude(); err != nil {
		return nil, true, err
	}
	notAgain := func(among []reports.Finding) func(reports.Finding) bool {
		return func(f reports.Finding) bool {
			return f.Count == 0 && slices.ContainsFunc(among, func(other reports.Finding) bool { return other.Key == f.Key })
		}
	}
	part.Findings = slices.DeleteFunc(part.Findings, notAgain(told.Findings))
	part.Questions = slices.DeleteFunc(part.Questions, notAgain(told.Questions))
	// Only the whole knows how many runs are missing.
	part.Unfinished = slices.DeleteFunc(part.Unfinished, func(f reports.Finding) bool { return f.Check == interrupted })
	part.Conclude()
	return part, c.stopped || c.Lab.Halted() != nil, nil
}

// Mention returns as much of a finding as [Campaign.Part] needs to know that it has been told.
func Mention(f reports.Finding) reports.Finding {
	return reports.Finding{Check: f.Check, Key: f.Key, Seed: f.Seed, Undisturbed: f.Undisturbed}
}
