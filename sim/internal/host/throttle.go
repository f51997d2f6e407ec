package host

import (
	"context"
	"net/url"
	"time"

	"k8s.io/client-go/tools/metrics"
)

// A throttling is a wait in a client's rate limiter.
type throttling struct {
	ended time.Time
	took  time.Duration
}

// Throttled returns how long a request that the process sends at this instant has waited in
// its client's rate limiter. Such a wait is no pause of the operator's own.
func (p *Process) Throttled() time.Duration {
	if last := p.throttled.Load(); last != nil && last.ended.Equal(time.Now()) {
		return last.took
	}
	return 0
}

// A throttleMeter is told of every request that has passed a rate limiter.
type throttleMeter struct{ metrics.LatencyMetric }

func (m throttleMeter) Observe(ctx context.Context, verb string, target url.URL, took time.Duration) {
	if took > 0 {
		if p := Current(); p != nil {
			p.throttled.Store(&throttling{time.Now(), took})
		}
	}
	m.LatencyMetric.Observe(ctx, verb, target, took)
}
