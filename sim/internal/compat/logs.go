package compat

import (
	"runtime"
	"slices"
	"strings"
)

// IsReconcilerError reports whether message is the one with which controller-runtime
// logs a failed reconcile.
func IsReconcilerError(message string) bool { return message == "Reconciler error" }

// MayNameQueue reports whether the values are those that controller-runtime last gives the logger of a priority queue.
func MayNameQueue(pairs []any) bool { return len(pairs) == 2 && pairs[0] == "controller" }

// InStateLog reports, inside a log sink, whether the caller is the goroutine that does nothing
// but log a priority queue's items, at level 5, every ten seconds.
func InStateLog() bool {
	var callers [8]uintptr
	return slices.ContainsFunc(callers[:runtime.Callers(3, callers[:])], func(pc uintptr) bool {
		name := runtime.FuncForPC(pc).Name()
		return strings.HasPrefix(name, "sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue.") && strings.HasSuffix(name, ").logState")
	})
}

var (
	loggingPackages = []string{
		"github.com/go-logr/", "k8s.io/klog/", "k8s.io/apimachinery/pkg/util/runtime.",
		"sigs.k8s.io/controller-runtime/pkg/log.", "github.com/reconsim/reconsim/sim/internal/host.", "log/slog.",
	}
	libraryPackages = []string{"sigs.k8s.io/controller-runtime/", "k8s.io/client-go/", "k8s.io/apimachinery/", "k8s.io/utils/"}
)

// LoggedByLibrary reports, inside a log sink, whether the line is a Kubernetes library's own.
func LoggedByLibrary() bool {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		frame, more := frames.Next()
		in := func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }
		if !more || !slices.ContainsFunc(loggingPackages, in) {
			return slices.ContainsFunc(libraryPackages, in)
		}
	}
}
