// Package progress shows how far long work has come. On a terminal its line is redrawn
// in place, and in a log one is added now and then. Short work shows nothing.
package progress

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	terminalDelay    = time.Second
	terminalInterval = 200 * time.Millisecond
	logInterval      = 30 * time.Second
)

// A Line may be used by several goroutines.
type Line struct {
	mu              sync.Mutex
	out             io.Writer
	terminal, drawn bool
	due             time.Time
}

// New returns a line that is not yet shown.
func New(out io.Writer) *Line {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		return &Line{out: out, terminal: true, due: time.Now().Add(terminalDelay)}
	}
	return &Line{out: out, due: time.Now().Add(logInterval)}
}

// Show shows the text if it is time to. It drops errors: a closed standard error must not cost the work.
func (l *Line) Show(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(l.due):
	case l.terminal:
		l.erase()
		_, _ = io.WriteString(l.out, text)
		l.drawn, l.due = true, now.Add(terminalInterval)
	default:
		_, _ = io.WriteString(l.out, text+"\n")
		l.due = now.Add(logInterval)
	}
}

// Erase makes room for other output.
func (l *Line) Erase() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
}

// Write passes other output on, in place of the line.
func (l *Line) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
	return l.out.Write(data)
}

func (l *Line) erase() {
	if l.drawn {
		_, _ = io.WriteString(l.out, "\r\x1b[K")
		l.drawn = false
	}
}
