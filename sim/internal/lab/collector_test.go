package lab

import (
	"runtime"
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCollectorWaitsLongerOnlyUntilItIsRestored(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	inForce := func() int {
		percent := debug.SetGCPercent(100)
		debug.SetGCPercent(percent)
		return percent
	}
	g, c := NewWithT(t), &collector{}
	runtime.GC()
	c.adjust()
	g.Expect(inForce()).To(BeNumerically(">", 150))
	c.restore()
	g.Expect(inForce()).To(Equal(150))

	t.Setenv("GOGC", "150")
	c.adjust()
	g.Expect(inForce()).To(Equal(150), "the user's own setting is to stand")
}
