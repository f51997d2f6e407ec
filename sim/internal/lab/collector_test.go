package lab

import (
	"runtime"
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

var garbage []byte

func TestTheCollectorCollectsBetweenRunsOnlyWhenMuchHasGathered(t *testing.T) {
	t.Setenv("GOGC", "")
	g, c := NewWithT(t), &collector{}
	defer c.restore()
	defer runtime.KeepAlive(make([]byte, leastHeadroom*100/mostPercent))
	c.adjust()
	forced := func(bytes int) uint32 {
		var before, after runtime.MemStats
		runtime.GC()
		c.adjust()
		garbage = make([]byte, bytes)
		garbage = nil
		runtime.ReadMemStats(&before)
		c.adjust()
		runtime.ReadMemStats(&after)
		return after.NumForcedGC - before.NumForcedGC
	}
	g.Expect(forced(leastHeadroom / 4)).To(BeZero())
	g.Expect(forced(leastHeadroom * (earlyPercent + 5) / 100)).To(BeEquivalentTo(1))
}

func TestTheHeadroomGrowsWithWhatTheProcessHolds(t *testing.T) {
	const megabyte = 1 << 20
	for live, want := range map[int]int{1: 800, 30: 400, 75: 300, 150: 240, 180: 200, 720: 200} {
		if got := percentFor(live * megabyte); got != want {
			t.Errorf("with %d MB alive, garbage may come to %d%% of that, want %d%%", live, got, want)
		}
	}
}

func TestTheCollectorWaitsLongerOnlyUntilItIsRestored(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	g, c := NewWithT(t), &collector{}
	runtime.GC()
	c.adjust()
	g.Expect(readHeap().percent).To(BeNumerically(">", 150))
	c.restore()
	g.Expect(readHeap().percent).To(Equal(150))

	t.Setenv("GOGC", "150")
	c.adjust()
	g.Expect(readHeap().percent).To(Equal(150), "the user's own setting is to stand")
}

func TestARunThatGrowsLargeGetsLessHeadroomForItsSize(t *testing.T) {
	t.Setenv("GOGC", "")
	g, c := NewWithT(t), &collector{}
	defer c.restore()
	runtime.GC()
	follow := c.adjust()
	g.Expect(readHeap().percent).To(BeNumerically(">", 2*leastPercent))
	held := make([]byte, mostHeadroom)
	runtime.GC()
	follow()
	runtime.KeepAlive(held)
	g.Expect(readHeap().percent).To(Equal(leastPercent))
}
