package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/sim"
)

// A meter shows how far several campaigns have come together.
type meter struct {
	line  *progress.Line
	began time.Time

	mu                    sync.Mutex
	done, total, findings int
}

// follow adds a campaign's runs. The campaign's own Progress is still called, by one goroutine at a time.
func (m *meter) follow(config *sim.Config) {
	m.total += config.Runs
	own, findings := config.Progress, 0
	config.Progress = func(p sim.Progress) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.done, m.findings, findings = m.done+1, m.findings+p.Findings-findings, p.Findings
		m.line.Show(m.text(time.Since(m.began)))
		if own != nil {
			own(p)
		}
	}
}

func (m *meter) text(elapsed time.Duration) string {
	rate := float64(m.done) / elapsed.Seconds()
	left := time.Duration(float64(m.total-m.done) / rate * float64(time.Second))
	text := fmt.Sprintf("%d of %d runs, %.0f a second, %s left", m.done, m.total, rate, left.Round(time.Second))
	if m.findings > 0 {
		text += fmt.Sprintf(", findings: %d", m.findings)
	}
	return text
}
