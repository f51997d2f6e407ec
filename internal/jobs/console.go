package jobs

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/reports"
)

// A campaign that is over sooner than these shows no progress.
const (
	terminalDelay    = time.Second
	terminalInterval = 200 * time.Millisecond
	logInterval      = 30 * time.Second
)

// A console shows workers' output and the progress line. On a terminal that
// line is redrawn in place; in a log it is added now and then.
type console struct {
	out      io.Writer
	terminal bool
	began    time.Time

	mu          sync.Mutex
	due         time.Time
	drawn       bool
	done, total int
	findings    map[findingID]bool
}

type findingID struct {
	campaign int
	key      string
}

func newConsole(out io.Writer, total int) *console {
	if out == nil {
		out = os.Stderr
	}
	c := &console{out: out, began: time.Now(), total: total, findings: map[findingID]bool{}}
	c.due = c.began.Add(logInterval)
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.terminal, c.due = true, c.began.Add(terminalDelay)
	}
	return c
}

func (c *console) print(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.write(plain.Text(line) + "\n")
}

func (c *console) found(campaign int, findings []reports.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range findings {
		c.findings[findingID{campaign, f.Key}] = true
	}
}

func (c *console) advance(runs int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.done += runs
	now := time.Now()
	switch {
	case now.Before(c.due) || c.done < 1:
	case c.terminal:
		c.erase()
		c.write(c.progress(now))
		c.drawn, c.due = true, now.Add(terminalInterval)
	default:
		c.write(c.progress(now) + "\n")
		c.due = now.Add(logInterval)
	}
}

func (c *console) progress(now time.Time) string {
	rate := float64(c.done) / now.Sub(c.began).Seconds()
	left := time.Duration(float64(c.total-c.done) / rate * float64(time.Second))
	line := fmt.Sprintf("%d of %d runs, %.0f a second, %s left", c.done, c.total, rate, left.Round(time.Second))
	if len(c.findings) > 0 {
		line += fmt.Sprintf(", findings: %d", len(c.findings))
	}
	return line
}

func (c *console) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

func (c *console) erase() {
	if c.drawn {
		c.write("\r\x1b[K")
		c.drawn = false
	}
}

// write drops errors: a closed standard error must not cost the campaign.
func (c *console) write(text string) { _, _ = io.WriteString(c.out, text) }
