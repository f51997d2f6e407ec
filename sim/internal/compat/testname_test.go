package compat

import (
	"testing"

	. "github.com/onsi/gomega"
)

func nameAtDepth(depth int) string {
	if depth > 0 {
		return nameAtDepth(depth - 1)
	}
	return CallingTest()
}

func TestCallingTestNamesTheSubtest(t *testing.T) {
	t.Run("in a table", func(t *testing.T) {
		t.Parallel()
		g, elsewhere := NewWithT(t), make(chan string)
		g.Expect(nameAtDepth(500)).To(Equal("TestCallingTestNamesTheSubtest/in_a_table"))
		go func() { elsewhere <- CallingTest() }()
		g.Expect(<-elsewhere).To(BeEmpty())
	})
}
