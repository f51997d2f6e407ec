package gotest

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAWorkerRunsOnlyItsOwnTestOrSpec(t *testing.T) {
	defer func(own []string) { os.Args = own }(os.Args)
	os.Args = []string{"program", "-ginkgo.focus=a|b", "--ginkgo.focus", "c", "-test.short"}
	for _, c := range []struct{ test, suite, want string }{
		{"TestRows/first", "", "-ginkgo.focus=a|b --ginkgo.focus c -test.short -test.run=^TestRows$/^first$"},
		{"Widget converges", "TestSuite", "-test.short -test.run=^TestSuite$"},
		{"", "TestSuite", "-ginkgo.focus=a|b --ginkgo.focus c -test.short -test.run=^TestSuite$"},
	} {
		narrowing := slices.DeleteFunc(WorkerArguments(c.test, c.suite), func(argument string) bool {
			return strings.HasPrefix(argument, "-test.") && argument != "-test.short" && !strings.HasPrefix(argument, "-test.run=")
		})
		if got := strings.Join(narrowing, " "); got != c.want {
			t.Errorf("%q in %q: got %s, want %s", c.test, c.suite, got, c.want)
		}
	}
}
