package compat

import (
	"regexp"
	goruntime "runtime"
)

var testFunction = regexp.MustCompile(`\.(Test\w*)(\.|$)`)

// CallingTest returns the name of the top-level test that the calling goroutine runs,
// or "". That is the function which package testing has called.
func CallingTest() string {
	callers := make([]uintptr, 256)
	frames, last := goruntime.CallersFrames(callers[:goruntime.Callers(1, callers)]), ""
	for more := true; more; {
		var frame goruntime.Frame
		if frame, more = frames.Next(); frame.Function != "testing.tRunner" {
			last = frame.Function
		} else if match := testFunction.FindStringSubmatch(last); match != nil {
			return match[1]
		}
	}
	return ""
}
