package compat

import (
	"flag"
	"strconv"
	"strings"
	"sync"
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
	undoSeed, undoFile := RapidFrom(seed), setFlag("rapid.nofailfile", "true")
	return func() {
		undoSeed()
		undoFile()
	}
}

const rapidSeed = "rapid.seed"

// RapidFrom has rapid start from a seed.
func RapidFrom(seed uint64) (restore func()) { return setFlag(rapidSeed, strconv.FormatUint(seed, 10)) }

// RapidSeed returns the one that rapid is to start from, or 0 if it will pick one.
func RapidSeed() uint64 {
	flags.Lock()
	defer flags.Unlock()
	f := flag.Lookup(rapidSeed)
	if f == nil {
		return 0
	}
	seed, _ := strconv.ParseUint(f.Value.String(), 10, 64) // The flag holds nothing else.
	return seed
}

// flags guards rapid's against tests that run in parallel.
var flags sync.Mutex

func setFlag(name, value string) (restore func()) {
	flags.Lock()
	defer flags.Unlock()
	f := flag.Lookup(name)
	if f == nil {
		return func() {}
	}
	old := f.Value.String()
	_ = f.Value.Set(value) // Every value is well formed.
	return func() { setFlag(name, old) }
}
