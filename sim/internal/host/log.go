package host

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxLogLevel is the most detailed level that a report keeps.
const maxLogLevel = 4

// A logSink hands what operators log to the current run, and keeps it off the
// terminal. It drops what the Kubernetes libraries say about themselves.
type logSink struct {
	values  []any
	ofQueue bool
}

func (logSink) Init(logr.RuntimeInfo)          {}
func (s logSink) WithName(string) logr.LogSink { return s }

// WithValues leaves out the values that controller-runtime adds, since a story says whose reconcile a line is from.
func (s logSink) WithValues(pairs ...any) logr.LogSink {
	if h := current.Load(); h != nil && !h.Verbose || compat.LoggedByLibrary() {
		return logSink{values: s.values, ofQueue: compat.MayNameQueue(pairs)}
	}
	return logSink{values: slices.Concat(s.values, pairs)}
}

// Enabled ends a queue's goroutine for a level that is never kept. It would wake hundreds of times in each run.
func (s logSink) Enabled(level int) bool {
	if s.ofQueue && level > maxLogLevel && compat.InStateLog() {
		runtime.Goexit()
	}
	h := current.Load()
	return h != nil && h.Verbose && level <= maxLogLevel
}

func (s logSink) Info(level int, message string, pairs ...any) {
	if h := active(); h != nil && !compat.LoggedByLibrary() {
		s.record(h, level, message, pairs)
	}
}

func (s logSink) Error(err error, message string, pairs ...any) {
	h := active()
	if p := Current(); p != nil && p.main != nil {
		p.main.Logged(strings.TrimSuffix(fmt.Sprintf("%s: %v", format(message, pairs), err), ": <nil>"))
	}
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
	if h.Verbose && !library && !compat.IsPanicLog(message) {
		s.record(h, 0, message, pairs)
	}
}

func (s logSink) record(h *Host, level int, message string, pairs []any) {
	e := &trace.Entry{Kind: trace.Log, Code: level, Text: format(message, slices.Concat(s.values, pairs))}
	e.Stack, e.Reconcile = Caller()
	h.Scheduler.Saw(Current(), e)
}

func format(message string, pairs []any) string {
	formatter := funcr.NewFormatter(funcr.Options{LogInfoLevel: new(string), MaxLogDepth: 2})
	_, line := formatter.FormatInfo(0, "", pairs)
	return strings.TrimSpace(strings.TrimSpace(message) + strings.TrimPrefix(line, `"msg"=""`))
}
