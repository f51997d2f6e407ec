package lab

import (
	"runtime"
	"runtime/metrics"
	"testing"

	. "github.com/onsi/gomega"
)

func TestBallastRaisesTheStartingStackWhileItIsThere(t *testing.T) {
	startingStack := func() uint64 {
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/stack/starting-size:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	g, remove := NewWithT(t), addBallast()
	g.Eventually(startingStack, "10s").Should(BeNumerically(">=", 16<<10))
	remove()
	g.Eventually(startingStack, "10s").Should(BeNumerically("<", 16<<10))
}
