package compat

import (
	"runtime"
	"slices"
	"strings"
)

// IsReconcilerError reports whether message is the one with which controller-runtime
// logs a failed reconcile.
func IsReconcilerError(message string) bool { return message == "Reconciler error" }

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
