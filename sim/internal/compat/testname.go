package compat

import (
	"bytes"
	"reflect"
	"regexp"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"testing"
	"unsafe"
)

// A traceback gives each frame's arguments, and puts a question mark after any that it is not sure of.
var runnerFrame = regexp.MustCompile(`\ntesting\.tRunner\(0x([0-9a-f]+),`)

// CallingTest returns the test or subtest that the calling goroutine runs, or nil.
// Its T is the first argument of the function at the bottom of the stack.
func CallingTest() *testing.T { return testOf(debug.Stack()) }

// SuiteTest returns the test that is running Ginkgo's specs, or nil.
func SuiteTest() *testing.T {
	var stacks bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2) // A buffer takes everything.
	_, below, _ := bytes.Cut(stacks.Bytes(), []byte("ginkgo/v2.RunSpecs("))
	own, _, _ := bytes.Cut(below, []byte("\n\n"))
	return testOf(own)
}

// HasFailed reports whether a test has failed, or one of those that it is a subtest of.
func HasFailed(t *testing.T) bool {
	for test := reflect.ValueOf(t); !test.IsNil(); test = test.Elem().FieldByName("parent") {
		if test.Elem().FieldByName("failed").Bool() {
			return true
		}
	}
	return false
}

func testOf(stack []byte) *testing.T {
	match := runnerFrame.FindSubmatch(stack)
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
