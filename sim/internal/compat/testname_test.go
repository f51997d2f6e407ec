package compat

import (
	"testing"

	. "github.com/onsi/gomega"
)

func testAtDepth(depth int) *testing.T {
	if depth > 0 {
		return testAtDepth(depth - 1)
	}
	return CallingTest()
}

func TestCallingTestFindsTheSubtest(t *testing.T) {
	t.Run("in a table", func(t *testing.T) {
		t.Parallel()
		g, elsewhere := NewWithT(t), make(chan *testing.T)
		g.Expect(testAtDepth(500)).To(BeIdenticalTo(t))
		go func() { elsewhere <- CallingTest() }()
		g.Expect(<-elsewhere).To(BeNil())
	})
}
