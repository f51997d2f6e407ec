package compat

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

// A Goroutine is one entry of a stack dump.
type Goroutine struct {
	// State is what the goroutine waits for, in the runtime's words.
	State string
	// Stack has two lines for each frame: the function, then its file and line.
	Stack string
}

// A Wait is what a goroutine is waiting for.
type Wait int

// A goroutine is Idle if it lets virtual time move on, and Working if it needs only a processor.
const (
	Idle Wait = iota
	Working
	OnChannel
	OnMutex
	OnSocket
	OnSystem
)

var header = regexp.MustCompile(`^goroutine \d+ [^\[]*\[([^,\]]+)(?:.*synctest bubble (\d+))?`)

// Goroutines returns those of the newest bubble, and those of no bubble other than
// the caller. Older bubbles hold only what earlier runs left behind.
func Goroutines() (inside, outside []Goroutine) {
	var newest int
	for i, entry := range strings.Split(dump(), "\n\n") {
		first, stack, _ := strings.Cut(entry, "\n")
		match := header.FindStringSubmatch(first)
		if match == nil {
			continue
		}
		state, _, _ := strings.Cut(match[1], " labels:")
		g := Goroutine{State: state, Stack: stack}
		switch id, _ := strconv.Atoi(match[2]); {
		case id > newest:
			newest, inside = id, []Goroutine{g}
		case id == 0 && i > 0:
			outside = append(outside, g)
		case id > 0 && id == newest:
			inside = append(inside, g)
		}
	}
	return inside, outside
}

func dump() string {
	for size := 1 << 20; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, true); n < size {
			return string(buffer[:n])
		}
	}
}

// Self returns the calling goroutine.
func Self() Goroutine {
	_, stack, _ := strings.Cut(string(debug.Stack()), "\n")
	return Goroutine{State: "running", Stack: stack}
}

var fatalPanic = regexp.MustCompile(`(?s)(?:^|\n)(?:panic|fatal error): ([^\n]*)\n.*?goroutine \d+ [^\n]*\n(.*?)(?:\n\n|$)`)

// FatalPanic reads the value and the goroutine from what a program printed as it died.
func FatalPanic(output string) (value string, g Goroutine, ok bool) {
	match := fatalPanic.FindStringSubmatch(output)
	if match == nil {
		return "", g, false
	}
	return match[1], Goroutine{State: "running", Stack: match[2]}, true
}

// Wait says what the goroutine waits for.
func (g Goroutine) Wait() Wait {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(g.State, word) })
	}
	switch {
	case has("(durable)", "coroutine", "nil chan", "no cases"):
		return Idle
	case has("running", "runnable", "preempted", "copystack", "GC ", "garbage collection", "stopping the world"):
		return Working
	case has("sync.Mutex", "sync.RWMutex"):
		return OnMutex
	case has("IO wait"):
		return OnSocket
	case has("syscall"):
		return OnSystem
	default:
		return OnChannel
	}
}
