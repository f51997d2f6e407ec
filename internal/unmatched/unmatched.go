// Package unmatched makes the warning about a selector that matched nothing in any run.
// Unlike other warnings, it outlives a merge only if every part has it.
package unmatched

import "github.com/reconsim/reconsim/reports"

// Warn adds the warning to the report of a campaign. The key tells the selector from the campaign's others.
// A campaign that fails undisturbed gets none, since its runs end before their time.
func Warn(report *reports.Report, key, message string) {
	for _, f := range report.Findings {
		if f.Undisturbed {
			return
		}
	}
	if report.Runs > 0 {
		report.Warnings = append(report.Warnings, reports.Finding{
			Check: "unmatched", Key: "unmatched: " + key, Message: message, Seed: report.Seed, Count: report.Runs,
		})
	}
}
