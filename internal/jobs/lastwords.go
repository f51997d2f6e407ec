package jobs

import (
	"io"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/internal/plain"
)

const (
	keptLines  = 10
	crashLines = 200
)

// lastWords passes a worker's standard error on, and keeps its end. From the
// line that starts a crash report it holds all back, for the finding to show.
type lastWords struct {
	out io.Writer

	mu    sync.Mutex
	muted bool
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
	l.print(line)
}

func (l *lastWords) print(line string) {
	if !l.muted {
		_, _ = io.WriteString(l.out, plain.Text(line)+"\n") // a closed standard error must not cost the campaign
	}
}

// show passes on a line of standard output.
func (l *lastWords) show(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.print(line)
}

func (l *lastWords) mute(muted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.muted = muted
}

// release prints what only looked like a crash report.
func (l *lastWords) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.crash {
		l.print(line)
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
