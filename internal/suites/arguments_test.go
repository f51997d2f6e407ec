package suites

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestOurFlagsAreTakenFromAmongThoseOfGoTest(t *testing.T) {
	for _, c := range []struct{ args, rest, seed string }{
		{"./... -v", "./... -v", "0"},
		{"--seed 7 -run X ./...", "-run X ./...", "7"},
		{"./... --seed=7 --count 2", "./... --count 2", "7"},
		{"-seed 7 seed", "-seed 7 seed", "0"},
		{". -args --seed 7", ". -args --seed 7", "0"},
		{". --seed", "flag needs an argument: --seed", "0"},
	} {
		own := pflag.NewFlagSet("", pflag.ContinueOnError)
		own.Int("seed", 0, "")
		rest, err := Split(strings.Fields(c.args), own)
		if err != nil {
			rest = []string{err.Error()}
		}
		if got, seed := strings.Join(rest, " "), own.Lookup("seed").Value.String(); got != c.rest || seed != c.seed {
			t.Errorf("%s: got %q and seed %s, want %q and %s", c.args, got, seed, c.rest, c.seed)
		}
	}
}

func TestCoveringAPatchedLibraryIsRefused(t *testing.T) {
	for args, refused := range map[string]bool{"-coverpkg=./...": false, "-coverpkg ./a,all .": true, ". -args -coverpkg=all": false} {
		if err := checkCoverage(strings.Fields(args)); (err != nil) != refused {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
