package compat

import (
	"cmp"
	"net/url"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// machinery lists the packages whose frames say nothing about an operator.
var machinery = []string{
	"k8s.io/client-go/", "k8s.io/apimachinery/", "k8s.io/klog/", "k8s.io/utils/", "sigs.k8s.io/controller-runtime",
	"golang.org/x/", "github.com/go-logr/", "github.com/reconsim/reconsim/sim/internal/", "github.com/reconsim/reconsim/sim.",
}

// UserFrame returns the innermost frame that is neither Go's nor a Kubernetes
// library's nor the simulator's, as "function (file:line)", or "".
func (g Goroutine) UserFrame() string {
	for _, frame := range sincePanic(g.frames(), isPanic) {
		if !frame.isMachinery() {
			return Unescaped(frame.function[strings.LastIndex(frame.function, "/")+1:]) + " (" + frame.shortPlace() + ")"
		}
	}
	return ""
}

// Trimmed returns the stack down to the user's outermost frame, without
// arguments and addresses, which differ from one run to the next.
func (g Goroutine) Trimmed() string {
	frames := sincePanic(g.frames(), isPanic)
	last := len(frames) - 1
	for last >= 0 && frames[last].isMachinery() {
		last--
	}
	if last >= 0 {
		frames = frames[:last+1]
	}
	lines := make([]string, len(frames))
	for i, f := range frames {
		lines[i] = Unescaped(f.function) + "\n\t" + f.place
	}
	return strings.Join(lines, "\n")
}

// Unescaped returns a function's name with its package's path as that is imported. Go writes a dot in the last element as %2e.
func Unescaped(function string) string {
	name, _ := url.PathUnescape(function)
	return cmp.Or(name, function)
}

// sincePanic leaves out the deferred calls that have caught a panic, and perhaps raised it again.
func sincePanic[F any](frames []F, isPanic func(F) bool) []F {
	for i, f := range slices.Backward(frames) {
		if isPanic(f) {
			return frames[i+1:]
		}
	}
	return frames
}

func isPanic(f frame) bool { return f.function == "panic" }

// In reports whether a call of the function f is under way. For a method, pass
// a method expression such as (*T).Method.
func (g Goroutine) In(f any) bool {
	name := functionName(f)
	return slices.ContainsFunc(g.frames(), func(f frame) bool { return f.function == name })
}

func functionName(f any) string { return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name() }

type frame struct{ function, place string }

func (g Goroutine) frames() []frame {
	var frames []frame
	lines := strings.Split(g.Stack, "\n")
	for i := 1; i < len(lines); i++ {
		place, ok := strings.CutPrefix(lines[i], "\t")
		if !ok {
			continue
		}
		place, _, _ = strings.Cut(place, " +0x")
		function, created := strings.CutPrefix(lines[i-1], "created by ")
		if created {
			function, _, _ = strings.Cut(function, " in goroutine")
		} else if open := strings.LastIndex(function, "("); open > 0 {
			function = function[:open]
		}
		frames = append(frames, frame{function, place})
	}
	return frames
}

// goSource is the folder of the standard library, as this program's stacks name it.
var goSource = func() string {
	pc := make([]uintptr, 1)
	runtime.Callers(0, pc)
	self, _ := runtime.CallersFrames(pc).Next()
	return strings.TrimSuffix(self.File, "runtime/extern.go")
}()

func (f frame) isMachinery() bool {
	if strings.HasSuffix(f.file(), "_test.go") {
		return false
	}
	root, _, _ := strings.Cut(f.place, "/")
	if goSource != "" && strings.HasPrefix(f.place, goSource) || goSource == "" && !strings.Contains(root, ".") {
		return true
	}
	return slices.ContainsFunc(machinery, func(prefix string) bool { return strings.HasPrefix(f.function, prefix) })
}

func (f frame) file() string { return f.place[:max(strings.LastIndex(f.place, ":"), 0)] }

func (f frame) shortPlace() string { return f.place[strings.LastIndex(f.place, "/")+1:] }
