package lab

import (
	"os"
	"runtime/debug"
	"runtime/metrics"

	"github.com/reconsim/reconsim/internal/exact/seeded"
)

// headroom is how much garbage may gather before it is collected.
const headroom = 48 << 20

// A collector keeps Go from collecting garbage in every run. One run allocates
// about as much as the process holds, which is the default's measure.
type collector struct {
	// usual is the program's own setting, and percent the one in force. Both are 0 until then.
	usual, percent int
}

func (c *collector) adjust() {
	if seeded.Active() || os.Getenv("GOGC") != "" || c.usual < 0 {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if c.percent == 0 {
		c.usual = debug.SetGCPercent(100)
		c.percent = 100
	}
	want := max(c.usual, 100*int(headroom/max(live[0].Value.Uint64(), headroom/4)))
	if c.usual < 0 {
		want = c.usual
	}
	if want != c.percent {
		c.percent = want
		debug.SetGCPercent(want)
	}
}

func (c *collector) restore() {
	if c.percent != 0 {
		debug.SetGCPercent(c.usual)
	}
	*c = collector{}
}
