package compat

import (
	"runtime"
	"strings"

	"github.com/go-logr/logr"
)

// stateLogLevel is that at which a priority queue logs its items, every ten seconds.
const stateLogLevel = 5

// spareStateLog has the goroutine that does so end when it first wakes, if that level is off.
// It would wake hundreds of times in each run, most of whose time is spent waiting for rest.
func spareStateLog(queue any) {
	if log := fieldOf[logr.Logger](queue, "log"); log != nil && log.GetSink() != nil && !log.V(stateLogLevel).Enabled() {
		*log = log.WithSink(stateLogEnder{log.GetSink()})
	}
}

type stateLogEnder struct{ logr.LogSink }

func (s stateLogEnder) Enabled(level int) bool {
	if pc, _, _, _ := runtime.Caller(2); strings.HasSuffix(runtime.FuncForPC(pc).Name(), ").logState") {
		runtime.Goexit()
	}
	return s.LogSink.Enabled(level)
}
