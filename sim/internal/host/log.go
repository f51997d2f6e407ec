package host

import (
	"fmt"
	"strings"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// maxLogLevel is the most detailed level that a story shows.
const maxLogLevel = 1

// A logSink hands what operators log to the current run, and keeps it off the
// terminal. It drops what the Kubernetes libraries say about themselves.
type logSink struct{}

func (logSink) Init(logr.RuntimeInfo)            {}
func (s logSink) WithValues(...any) logr.LogSink { return s }
func (s logSink) WithName(string) logr.LogSink   { return s }

func (logSink) Enabled(level int) bool {
	h := current.Load()
	return h != nil && h.Verbose && level <= maxLogLevel
}

func (logSink) Info(_ int, message string, pairs ...any) {
	if h := active(); h != nil && !compat.LoggedByLibrary() {
		h.Scheduler.Logged(format(message, pairs))
	}
}

func (logSink) Error(err error, message string, pairs ...any) {
	h := active()
	if h == nil || !h.Verbose && !h.opaque.Load() {
		return
	}
	library := compat.LoggedByLibrary()
	// A failed reconcile's line is the only sign of failure that a controller without hooks gives.
	if library && !compat.IsReconcilerError(message) {
		return
	}
	message = strings.TrimSpace(message)
	if err != nil {
		message = fmt.Sprintf("%s: %v", message, err)
	}
	h.Scheduler.Complained(message)
	if h.Verbose && !library {
		h.Scheduler.Logged(format(message, pairs))
	}
}

func format(message string, pairs []any) string {
	formatter := funcr.NewFormatter(funcr.Options{LogInfoLevel: new(string), MaxLogDepth: 2})
	_, line := formatter.FormatInfo(0, "", pairs)
	return strings.TrimSpace(strings.TrimSpace(message) + strings.TrimPrefix(line, `"msg"=""`))
}
