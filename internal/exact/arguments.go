package exact

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// arguments are those of go test, with the flags that matter here read out.
type arguments struct {
	chdir []string // -C, which must stay first
	rest  []string // all others but -overlay

	dir, overlay, coverpkg string
}

func parseArguments(args []string) (a arguments) {
	if dir, n := leadingFlag(args, "C"); n > 0 {
		a.dir, a.chdir, args = dir, args[:n], args[n:]
	}
	for len(args) > 0 && args[0] != "-args" && args[0] != "--args" && args[0] != "--" {
		if patterns, n := leadingFlag(args, "coverpkg"); n > 0 {
			a.coverpkg = patterns
		}
		if file, n := leadingFlag(args, "overlay"); n > 0 {
			a.overlay, args = file, args[n:]
		} else {
			a.rest, args = append(a.rest, args[0]), args[1:]
		}
	}
	a.rest = append(a.rest, args...)
	return a
}

// leadingFlag returns the value of the flag if args start with it, and how
// many arguments it takes up.
func leadingFlag(args []string, name string) (value string, n int) {
	if len(args) == 0 {
		return "", 0
	}
	flag, value, joined := strings.Cut(args[0], "=")
	switch {
	case flag != "-"+name && flag != "--"+name:
		return "", 0
	case joined:
		return value, 1
	case len(args) > 1:
		return args[1], 2
	}
	return "", 0
}

// withDefaults adds what GOFLAGS sets and the arguments do not.
func (a arguments) withDefaults(goflags string) arguments {
	defaults := parseArguments(splitFlags(goflags))
	a.overlay, a.coverpkg = cmp.Or(a.overlay, defaults.overlay), cmp.Or(a.coverpkg, defaults.coverpkg)
	return a
}

// Flag returns the value that GOFLAGS gives a flag, or "".
func (t Toolchain) Flag(name string) (value string) {
	for _, word := range splitFlags(t.Flags) {
		if given, n := leadingFlag([]string{word}, name); n > 0 {
			value = given
		}
	}
	return value
}

// flagWord is one word of GOFLAGS, which may stand in quotes as a whole.
var flagWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

func splitFlags(goflags string) []string {
	var flags []string
	for _, word := range flagWord.FindAllStringSubmatch(goflags, -1) {
		flags = append(flags, cmp.Or(word[1:]...))
	}
	return flags
}

// overlayPath is the user's own overlay file, if there is one.
func (a arguments) overlayPath() string {
	if a.overlay == "" || filepath.IsAbs(a.overlay) {
		return a.overlay
	}
	return filepath.Join(a.dir, a.overlay)
}

// coversRuntime finds a -coverpkg pattern that takes in a patched package. The
// cover tool ignores overlays, so that package would silently lose its patch.
func (a arguments) coversRuntime() (string, bool) {
	for pattern := range strings.SplitSeq(a.coverpkg, ",") {
		prefix, wild := strings.CutSuffix(pattern, "...")
		matches := func(pkg string) bool { return pkg == pattern || wild && strings.HasPrefix(pkg+"/", prefix) }
		if pattern == "all" || pattern == "std" || slices.ContainsFunc(patchedPackages(), matches) {
			return pattern, true
		}
	}
	return "", false
}
