// Package unmatched makes the warning about a selector that matched nothing in any run.
// Unlike other warnings, it outlives a merge only if every part has it.
package unmatched

import (
	"context"

	"github.com/reconsim/reconsim/reports"
)

type warnerKey struct{}

// WithWarner returns a context whose campaign calls warn on its report, in the process that
// made the runs. It is for a caller that has selectors of its own.
func WithWarner(ctx context.Context, warn func(*reports.Report)) context.Context {
	return context.WithValue(ctx, warnerKey{}, warn)
}

// WarnerOf returns the context's, or one that does nothing.
func WarnerOf(ctx context.Context) func(*reports.Report) {
	if warn, ok := ctx.Value(warnerKey{}).(func(*reports.Report)); ok {
		return warn
	}
	return func(*reports.Report) {}
}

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
