package suites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Split sets the flags of own that args have in the form --name, and returns the other
// arguments, which are for go test.
func Split(args []string, own *pflag.FlagSet) (rest []string, err error) {
	var mine []string
	for len(args) > 0 && !endsFlags(args[0]) {
		name, _, joined := strings.Cut(args[0], "=")
		flag := own.Lookup(strings.TrimPrefix(name, "--"))
		switch {
		case flag == nil || !strings.HasPrefix(name, "--"):
			rest, args = append(rest, args[0]), args[1:]
		case joined || flag.NoOptDefVal != "" || len(args) == 1:
			mine, args = append(mine, args[0]), args[1:]
		default:
			mine, args = append(mine, args[:2]...), args[2:]
		}
	}
	return append(rest, args...), own.Parse(mine)
}

func endsFlags(arg string) bool { return arg == "-args" || arg == "--args" || arg == "--" }

// take removes a flag of go test that has a value, and returns its last.
func take(args []string, name string) (value string, rest []string) {
	for len(args) > 0 && !endsFlags(args[0]) {
		flag, given, joined := strings.Cut(args[0], "=")
		switch {
		case flag != "-"+name && flag != "--"+name || !joined && len(args) == 1:
			rest, args = append(rest, args[0]), args[1:]
		case joined:
			value, args = given, args[1:]
		default:
			value, args = args[1], args[2:]
		}
	}
	return value, append(rest, args...)
}

// checkCoverage refuses to cover a patched library, since the cover tool reads the original.
func checkCoverage(args []string) error {
	patterns, _ := take(args, "coverpkg")
	for pattern := range strings.SplitSeq(patterns, ",") {
		if slices.Contains([]string{"all", "std", "..."}, pattern) || strings.HasPrefix(pattern, "sigs.k8s.io/controller-runtime") {
			return fmt.Errorf("-coverpkg=%s takes in libraries that reconsim has to patch; name your own packages, as in -coverpkg=./...", pattern)
		}
	}
	return nil
}
