package shards

import (
	"flag"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func TestShardFlag(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]Flag{"1/3": {1, 3}, "3/3": {3, 3}, "0/3": {3, 3}, " 2 / 3 ": {2, 3}} {
		var s Flag
		g.Expect(s.Set(text)).To(Succeed())
		g.Expect(s).To(Equal(want))
	}
	for _, text := range []string{"", "1", "4/3", "-1/3", "0/0", "a/b", "1/2/3"} {
		g.Expect(new(Flag).Set(text)).NotTo(Succeed(), text)
	}
}

func TestShardsCoverTheSeedsOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs, n := rapid.IntRange(0, 99).Draw(t, "runs"), rapid.IntRange(1, 20).Draw(t, "shards")
		g, next := NewWithT(t), uint64(5)
		var lengths []int
		for i := range n {
			first, length := (&Flag{i + 1, n}).Of(5, runs)
			g.Expect(first).To(Equal(next))
			next, lengths = first+uint64(length), append(lengths, length)
		}
		g.Expect(next).To(Equal(5 + uint64(runs)))
		g.Expect(slices.Max(lengths) - slices.Min(lengths)).To(BeNumerically("<=", 1))
	})
}
