package reportdir_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/reports"
)

func expectLeft(t *testing.T, dir string, want ...string) {
	t.Helper()
	err := reportdir.Prepare(dir)
	entries, _ := os.ReadDir(dir)
	var left []string
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if err != nil || !slices.Equal(left, want) {
		t.Errorf("got %v, %v; want %v", left, err, want)
	}
}

func TestOnlyOurOwnReportIsRemoved(t *testing.T) {
	ours, theirs := t.TempDir(), t.TempDir()
	report := reports.Report{Verdict: reports.Failed, Findings: []reports.Finding{{Check: "converged", Replay: &reports.Replay{}}}}
	if err := errors.Join(report.WriteDir(ours), os.WriteFile(filepath.Join(theirs, "report.json"), []byte("{}"), 0o600)); err != nil {
		t.Fatal(err)
	}
	expectLeft(t, ours, "replays")
	expectLeft(t, theirs, "report.json")
	if err := reportdir.Prepare(filepath.Join(theirs, "report.json")); err == nil || !strings.Contains(err.Error(), "cannot be written: not a directory") {
		t.Errorf("got %v", err)
	}
}
