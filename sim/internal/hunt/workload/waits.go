package workload

import (
	"fmt"
	"time"
)

// Outlasting lets a period pass that a field of a sample names, and a minute more.
func (g *Given) Outlasting(field string, period time.Duration) Workload {
	return g.installed().advance(period+time.Minute).as(Waiting, fmt.Sprintf("waiting out the %s of %s", period, field))
}
