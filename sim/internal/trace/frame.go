package trace

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/reconsim/reconsim/internal/locate"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// A Frame is one call in the user's code.
type Frame struct {
	Function, File string
	Line           int
}

// String is such as "controller.go:88".
func (f Frame) String() string { return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line) }

// A sourceFile is what a report needs of one of the user's files. It has no lines if it cannot be read.
type sourceFile struct {
	name  string
	lines []string
}

var sourceFiles sync.Map

// Source returns the frame as a report names it, with the text of its line.
func (f Frame) Source() reports.Source {
	known, ok := sourceFiles.Load(f.File)
	if !ok {
		text, _ := os.ReadFile(f.File)
		known = sourceFile{locate.Line(f.File, 0).File, strings.Split(string(text), "\n")}
		sourceFiles.Store(f.File, known)
	}
	file := known.(sourceFile)
	source := reports.Source{File: file.name, Line: f.Line, Function: path.Base(f.Function)}
	if f.Line > 0 && f.Line <= len(file.lines) {
		source.Code = strings.TrimSpace(file.lines[f.Line-1])
	}
	return source
}

// A Twist changes one thing in a verbose run, to test why the run fails. The zero value changes nothing.
type Twist struct {
	// The key of the reconcile with the serial number Requeue is queued again, so long After that has ended.
	Requeue int
	After   time.Duration
	// The event of the Filter entry whose Code is Unfilter passes its predicate.
	Unfilter int
	// The steps that place a fault of these types place nothing.
	Unplaced []schedule.Type
	// The caches of the kind Guarded are inspected after every move, so the run ends at the one that changes an object in them.
	// A Notification's Stack then holds the user's functions that it reaches, and the line that asked for its handler.
	Guarded string
}
