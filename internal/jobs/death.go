package jobs

import (
	"regexp"
	"strings"
)

// An EarlyExit is the end of a worker before it has called Serve.
type EarlyExit struct{ Status, Output string }

func (e *EarlyExit) Error() string {
	return "a worker process ended before its first run (" + e.Status + "): a worker is this program started again, " +
		"so it must reach scenarios.Main again with the same arguments and no standard input\n" + e.Output
}

// A Death is the end of a worker in the middle of a task.
type Death struct {
	// Status is such as "exit status 2" or "signal: killed".
	Status string
	// Reason is the first line of the runtime's crash report, if there is one.
	Reason string
	// Output is that report, or else the worker's last lines.
	Output string
}

func (d *Death) Error() string {
	message := "the process died (" + d.Status + ")"
	switch {
	case d.Reason != "":
		message += ": " + d.Reason
	case strings.HasPrefix(d.Status, "exit status"):
		message += ": something called os.Exit or log.Fatal"
	case d.Killed():
		message += ": it may have run out of memory"
	}
	return message
}

// Killed reports whether the system or a person ended the worker.
func (d *Death) Killed() bool { return d.Status == "signal: killed" }

var numbers = regexp.MustCompile(`0x[0-9a-f]+|[0-9]+`)

// Key is shared by equal deaths.
func (d *Death) Key() string {
	return "died: " + d.Status + ": " + numbers.ReplaceAllString(d.Reason, "N")
}
