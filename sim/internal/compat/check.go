package compat

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// A dependency is something whose internals are reached into.
type dependency struct{ name, version, known string }

var (
	goRuntime         = dependency{"Go", runtime.Version(), "1.25 to 1.27"}
	controllerRuntime = dependency{"controller-runtime", versionOf(manager.New), "v0.22 to v0.25"}
)

// versionOf reads the version of a function's module from the path of its source, since
// a test binary has no list of its modules.
func versionOf(function any) string {
	pc := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	at := strings.LastIndex(file, "@v")
	if at < 0 {
		return "at the version in go.mod"
	}
	version, _, _ := strings.Cut(file[at+1:], "/")
	return version
}

// A probe tries one reach, inside a bubble.
type probe struct {
	of dependency
	// ability completes "reconsim cannot".
	ability string
	works   func() bool
}

// Check returns an error if the program was built with a version whose internals differ.
// It tries them once, and must not be called during a run.
func Check() error { return checked() }

var checked = sync.OnceValue(func() error { return check(probes) })

func check(probes []probe) error {
	for _, p := range probes {
		if !p.passes() {
			return fmt.Errorf("this reconsim does not support %s %s: with it, reconsim cannot %s. "+
				"Nothing is wrong with your operator or your test. Upgrade reconsim, or use %s %s",
				p.of.name, p.of.version, p.ability, p.of.name, p.of.known)
		}
	}
	return nil
}

func (p probe) passes() (passed bool) {
	try := func() {
		defer func() { _ = recover() }() // Reflection panics on a field that has gone.
		passed = p.works()
	}
	if InBubble() {
		try()
	} else {
		Bubble(try)
	}
	return passed
}
