package compat

import (
	"regexp"
	"runtime/debug"
	"strconv"
	"testing"
	"unsafe"
)

// A traceback gives each frame's arguments, and puts a question mark after any that it is not sure of.
var runnerFrame = regexp.MustCompile(`\ntesting\.tRunner\(0x([0-9a-f]+),`)

// CallingTest returns the test or subtest that the calling goroutine runs, or nil.
// Its T is the first argument of the function at the bottom of the stack.
func CallingTest() *testing.T {
	match := runnerFrame.FindSubmatch(debug.Stack())
	if match == nil {
		return nil
	}
	parsed, err := strconv.ParseUint(string(match[1]), 16, strconv.IntSize)
	if err != nil {
		return nil
	}
	// The T is on the heap, where nothing moves, and that frame keeps it alive.
	address := uintptr(parsed)
	return *(**testing.T)(unsafe.Pointer(&address))
}
