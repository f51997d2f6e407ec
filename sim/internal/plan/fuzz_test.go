package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// FuzzStored requires that any text is a report that can be merged and shown, a replay that can be
// restored and saved, or a list of known findings, or else gives an error that names the file.
func FuzzStored(f *testing.F) {
	replays, _ := filepath.Glob("../../../reports/testdata/v1/replays/*")
	for _, file := range append(replays, "../../../reports/testdata/v1/report.json") {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add([]byte(strings.Join(strings.Fields(string(text)), " ")))
	}
	f.Add([]byte(`{"version": 1, "known": [{"scenario": "a", "id": "b"}]}`))
	f.Add([]byte(`{"version": 1, "verdict": "failed", "runs": 1, "shard": {"index": 1, "count": 1}, "findings": [{"check": "a", "story": [{"text": "b"}]}]}`))
	f.Add([]byte(`{"version": 1, "check": "a", "seed": 1, "pace": "calm", "departures": [{"type": "lag", "at": "b"}], "steps": [` +
		`{"verb": "patch", "object": {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}, "args": {"patch": "{}"}}, {"verb": "fault", "args": {"fault": {"on": {}}}}]}`))
	file := filepath.Join(f.TempDir(), "fuzzed.json")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, use := range []func(string) error{useReport, useReplay, useKnown} {
			if err := use(file); err != nil && !strings.HasPrefix(err.Error(), filepath.Dir(file)) {
				t.Errorf("the error names no file: %v", err)
			}
		}
	})
}

func useReport(file string) error {
	report, err := reports.Read(file)
	if err != nil {
		return err
	}
	if merged, refused := reports.Merge(report); refused == nil {
		report = merged
	}
	_ = report.String()
	return nil
}

func useReplay(file string) error {
	replay, err := reports.ReadReplay(file)
	if err != nil {
		return err
	}
	if p, refused := Restore(replay, nil, []schedule.Type{schedule.Lag}); refused == nil {
		p.Stored()
	}
	return nil
}

func useKnown(file string) error {
	known, err := reports.ReadKnown(file)
	new(reports.Report).SetKnown(known)
	return err
}
