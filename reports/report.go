package reports

import (
	"iter"
	"slices"
)

// Version is the version of report.json that this package writes, and the
// newest that it reads. Adding a field does not raise it.
const Version = 1

// A Verdict is the outcome of a campaign.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive" // nothing failed, but a run could not be finished
)

// A Report is the result of a campaign, or of one campaign for each of several
// scenarios.
type Report struct {
	// Version is that of the file that the report was read from. Writing always
	// uses the current [Version].
	Version int `json:"version"`
	// Name is the scenario's or the test's.
	Name    string  `json:"name,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Runs counts the seeded runs: neither undisturbed nor shrinking ones.
	Runs int `json:"runs"`
	// Seed is the first run's. The others follow it one by one.
	Seed uint64 `json:"seed"`
	// Digest is of every trace: see [AddDigest].
	Digest string `json:"digest"`
	// Findings are the failures, each reported once, by rising seed.
	Findings []Finding `json:"findings"`
	// Questions are behaviour that only the author's intent can judge. The verdict ignores them.
	Questions []Finding `json:"questions,omitempty"`
	// Warnings are wasteful or doubtful habits. They do not change the verdict.
	Warnings []Finding `json:"warnings,omitempty"`
	// Unfinished says which runs came to no conclusion, and why.
	Unfinished []Finding `json:"unfinished,omitempty"`
	// Notes say what limited the campaign, such as a controller that the hooks
	// could not reach.
	Notes []string `json:"notes,omitempty"`
	// Expect names the checks that must fail for the campaign to pass.
	Expect []string `json:"expect,omitempty"`
	// Known are the findings of this campaign that do not fail it: see [Report.SetKnown].
	Known []KnownFinding `json:"known,omitempty"`
	// Mode is "standard" or "exact".
	Mode      string   `json:"mode,omitempty"`
	GoVersion string   `json:"goVersion,omitempty"`
	Explored  Explored `json:"explored"`
	// Shard is set in a report that covers only a share of the seeds.
	Shard *Shard `json:"shard,omitempty"`
	// Scenarios are the reports that this one sums up: see [Collect].
	Scenarios []*Report `json:"scenarios,omitempty"`
}

// A Shard names one share of a campaign's seeds.
type Shard struct {
	Index int `json:"index"` // from 1 to Count
	Count int `json:"count"`
	// Seed and Runs are the first seed and the runs of the whole campaign.
	Seed uint64 `json:"seed"`
	Runs int    `json:"runs"`
	// Source is a digest of the scenario and of the files that it reads, if that is known.
	Source string `json:"source,omitempty"`
}

// Collect sums up the reports of different scenarios in one, which holds them
// as its Scenarios. Its verdict is the worst of theirs.
func Collect(scenarios ...*Report) *Report {
	all := &Report{Version: Version, Verdict: Passed, Scenarios: scenarios}
	for _, s := range scenarios {
		all.addCounts(s)
		all.Verdict = worse(all.Verdict, s.Verdict)
		all.Findings = append(all.Findings, inScenario(s.Name, s.Findings)...)
		all.Questions = append(all.Questions, inScenario(s.Name, s.Questions)...)
		all.Warnings = append(all.Warnings, inScenario(s.Name, s.Warnings)...)
		all.Unfinished = append(all.Unfinished, inScenario(s.Name, s.Unfinished)...)
	}
	if len(scenarios) == 1 {
		all.Name = scenarios[0].Name
	}
	return all
}

// inScenario returns the findings as the top level lists them. Their timelines
// are large, and stay with the scenario.
func inScenario(name string, findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Scenario = name
		findings[i].Timeline, findings[i].Series, findings[i].Caches = nil, nil, nil
	}
	return findings
}

// campaigns returns the reports that each cover one campaign.
func (r *Report) campaigns() []*Report {
	if len(r.Scenarios) > 0 {
		return r.Scenarios
	}
	return []*Report{r}
}

func worse(a, b Verdict) Verdict {
	switch {
	case a == Failed || b == Failed:
		return Failed
	case a == Inconclusive || b == Inconclusive:
		return Inconclusive
	}
	return Passed
}

// All yields the findings, the unfinished runs, the questions and the warnings.
func (r *Report) All() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, list := range [][]Finding{r.Findings, r.Unfinished, r.Questions, r.Warnings} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}
