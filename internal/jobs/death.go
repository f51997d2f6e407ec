package jobs

import (
	"regexp"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/reports"
)

// A death is the end of a worker in the middle of a batch.
type death struct {
	seed   uint64 // the last that was announced, or 0
	status string // such as "exit status 2" or "signal: killed"
	reason string // the first line of the runtime's crash report, if there is one
	output string
}

// inRun returns the report of the one run that killed the worker.
func (d *death) inRun() *reports.Report {
	f := d.finding(d.seed)
	f.Count = 1
	return &reports.Report{Runs: 1, Seed: d.seed, Digest: reports.AddDigest("", d.seed, 0), Findings: []reports.Finding{f}}
}

// beforeRuns returns the report of a death in an undisturbed run. Those come
// first whatever the seed, so the campaign's first seed gives it again.
func (d *death) beforeRuns(first uint64) *reports.Report {
	f := d.finding(first)
	f.Undisturbed = true
	return &reports.Report{Seed: first, Findings: []reports.Finding{f}}
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|[0-9]+`)

func (d *death) finding(seed uint64) reports.Finding {
	message := "the process died (" + d.status + ")"
	switch {
	case d.reason != "":
		message += ": " + d.reason
	case strings.HasPrefix(d.status, "exit status"):
		message += ": something called os.Exit or log.Fatal"
	case d.status == "signal: killed":
		message += ": it may have run out of memory"
	}
	key := "died: " + d.status + ": " + numbers.ReplaceAllString(d.reason, "N")
	return reports.Finding{Check: "panic", Message: message, Seed: seed, Key: key, Stack: d.output}
}

const (
	keptLines  = 10
	crashLines = 200
)

// lastWords passes a worker's standard error on, and keeps its end. From the
// line that starts a crash report it holds all back, for the finding to show.
type lastWords struct {
	console *console

	mu    sync.Mutex
	last  []string
	crash []string
}

func (l *lastWords) add(raw []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := string(raw)
	starts := strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	if (starts || len(l.crash) > 0) && len(l.crash) < crashLines {
		l.crash = append(l.crash, line)
		return
	}
	l.last = append(l.last[max(0, len(l.last)-keptLines+1):], line)
	l.console.print(line)
}

// release prints what only looked like a crash report.
func (l *lastWords) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.crash {
		l.console.print(line)
	}
	l.last, l.crash = nil, nil
}

func (l *lastWords) reason() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.crash) == 0 {
		return ""
	}
	return l.crash[0]
}

// text returns the crash report up to the end of its first goroutine, which is
// the one at fault, or else the last lines.
func (l *lastWords) text() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.crash) == 0 {
		return strings.Join(l.last, "\n")
	}
	sections := strings.SplitAfterN(strings.Join(l.crash, "\n"), "\n\ngoroutine ", 3)
	return strings.TrimSuffix(strings.Join(sections[:min(2, len(sections))], ""), "\n\ngoroutine ")
}
