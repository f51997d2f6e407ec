package compat

import (
	"flag"
	"strconv"
	"strings"
	"testing"
)

// RapidFlag returns the flag, after a space, that rapid has said reproduces its failure.
func RapidFlag(said string) string {
	for _, name := range []string{"-rapid.failfile=", "-rapid.seed="} {
		if _, value, ok := strings.Cut(said, name); ok {
			return " " + name + strings.TrimRight(strings.Fields(value)[0], ")")
		}
	}
	return ""
}

// RapidAlone readies rapid to check a property outside a test: from a seed, and with no
// fail file. Flags are its only settings, and it asks package testing for one of those.
func RapidAlone(seed uint64) (restore func()) {
	if testing.Init(); !flag.Parsed() {
		_ = flag.CommandLine.Parse(nil) // No argument can be wrong.
	}
	var undo []func()
	for name, value := range map[string]string{"rapid.seed": strconv.FormatUint(seed, 10), "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f != nil {
			old := f.Value.String()
			_ = f.Value.Set(value) // Both values are well formed.
			undo = append(undo, func() { _ = f.Value.Set(old) })
		}
	}
	return func() {
		for _, f := range undo {
			f()
		}
	}
}
