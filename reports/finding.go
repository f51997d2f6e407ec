package reports

import (
	"strings"
	"time"

	"github.com/reconsim/reconsim/internal/shell"
)

// A Finding is a check that failed, with its counterexample.
type Finding struct {
	// Check is the name of the check, such as "converged" or "hot-loop".
	Check   string `json:"check"`
	Message string `json:"message"`
	// Cause is nil unless the run shows one.
	Cause *Cause `json:"cause,omitempty"`
	// Source is the line on which a pull request shows the finding.
	Source Source `json:"source,omitzero"`
	// Seed, as the first seed of a campaign of one run, gives this failure again.
	Seed uint64 `json:"seed"`
	// Scenario is set where a report lists the findings of several.
	Scenario string `json:"scenario,omitempty"`
	// Key is shared by equal failures. Empty stands for the check and the message.
	Key string `json:"key,omitempty"`
	// ID is the same under another seed, and after edits that have nothing to do with the
	// finding. If it is empty, [Report.Conclude] makes it of Key.
	ID string `json:"id,omitempty"`
	// Count is the number of seeded runs that failed this way.
	Count int `json:"count"`
	// Undisturbed is set if a run with no faults fails this way.
	Undisturbed bool `json:"undisturbed,omitempty"`
	// Expected is set if the scenario asks for this finding.
	Expected bool `json:"expected,omitempty"`
	// Known is set if the team has accepted this finding for now: see [Report.SetKnown].
	Known bool `json:"known,omitempty"`
	// Repeatable is set if replaying the run made the same moves.
	Repeatable bool `json:"repeatable"`
	// FirstDifference describes the first move at which the replay differed.
	FirstDifference string `json:"firstDifference,omitempty"`
	// Repeat is the line that repeats the failure.
	Repeat string `json:"repeat,omitempty"`
	// Rerun is the line that makes only the shrunk run again, with {} for the path of its replay file.
	Rerun string `json:"rerun,omitempty"`
	// Accept is the one-line rule with which an author accepts this behaviour as intended.
	Accept string `json:"accept,omitempty"`
	// Workload is the steps that lead to the finding, as a scenario file or as Go, to paste into a test.
	Workload string `json:"workload,omitempty"`
	// Faults counts the faults that are left after shrinking.
	Faults int `json:"faults"`
	// Story tells the shrunk run in the moves that matter.
	Story []Line `json:"story,omitempty"`
	// Passing is nil if no run near this one passes.
	Passing *PassingRun `json:"passing,omitempty"`
	// Diff shows how the state differs from what was wanted, in lines that start
	// with "-", "+" or a space. The lines behind "---" and "+++" say which side is which.
	Diff string `json:"diff,omitempty"`
	// Stack is where the operator panicked or waits.
	Stack string `json:"stack,omitempty"`
	// Timeline is every move of the shrunk run.
	Timeline []Move `json:"timeline,omitempty"`
	// Series are the numbers in spec and status, over the shrunk run.
	Series []Series `json:"series,omitempty"`
	// Caches is what the operators' caches held over the shrunk run, by rising move.
	Caches []CachedObject `json:"caches,omitempty"`
	// Replay is stored in a file of its own, and never in a report.
	Replay *Replay `json:"-"`
	// ReplayFile is where Replay was saved. In report.json it is relative to the
	// report's folder.
	ReplayFile string `json:"replayFile,omitempty"`
}

// A Line is one sentence of a story.
type Line struct {
	// At is the virtual time since the run began.
	At    time.Duration `json:"atNanos"`
	Actor string        `json:"actor"`
	Text  string        `json:"text"`
	Fault bool          `json:"fault,omitempty"` // a fault struck
	Stale bool          `json:"stale,omitempty"` // a read was behind the cluster
	Wrong bool          `json:"wrong,omitempty"` // the last line, which says what is wrong
	// Logs are what the operator logged on its way to this line.
	Logs []string `json:"logs,omitempty"`
	// Source is the line of the user's code that acts here.
	Source Source `json:"source,omitzero"`
	// Move is the line's place in the timeline, from 1. It is 0 if there is none.
	Move int `json:"move,omitempty"`
}

// A Move is one decision of the scheduler.
type Move struct {
	// At is the virtual time since the run began.
	At time.Duration `json:"atNanos"`
	// Lane is who moved: the user, the API server, an informer or a worker.
	Lane  string `json:"lane"`
	Text  string `json:"text"`
	Fault bool   `json:"fault,omitempty"` // a fault struck
	Stale bool   `json:"stale,omitempty"` // a read was behind the cluster
	// Object names what the move touched, and Diff shows how that changed.
	Object string `json:"object,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// Logs are what the operator logged on its way to this move. A detailed one starts with its level, as in "V(3) ".
	Logs []string `json:"logs,omitempty"`
	// Stack is the user's code that made the move, from the innermost call.
	Stack []Source `json:"stack,omitempty"`
}

// A CachedObject compares one cache's copy of an object with the server's. It
// holds from its move until the next one for the same cache and object.
type CachedObject struct {
	// Move is a place in the timeline, from 1.
	Move   int    `json:"move"`
	Cache  string `json:"cache"`
	Object string `json:"object"`
	// Cached and Stored count the object's versions from 1, and are 0 where it is absent.
	Cached int `json:"cached"`
	Stored int `json:"stored"`
	// Diff leads from the cache's copy to the server's.
	Diff string `json:"diff,omitempty"`
}

// A Series is the history of one numeric field of one object.
type Series struct {
	Object string `json:"object"`
	// Field is a path such as "spec.replicas" or "status.readyReplicas".
	Field  string  `json:"field"`
	Points []Point `json:"points"`
}

// A Point is a value that holds from a virtual time until the next point.
type Point struct {
	At    time.Duration `json:"atNanos"`
	Value float64       `json:"value"`
	// Move is the place in the timeline of the move that wrote the value, from 1. It is 0 if there is none.
	Move int `json:"move,omitempty"`
	// Gone is set where the object was deleted. Such a point has no value.
	Gone bool `json:"gone,omitempty"`
}

func (f Finding) identity() string {
	if f.Key != "" {
		return f.Key
	}
	return f.Check + "\x00" + f.Message
}

// rerun returns the line that runs the finding's replay file, or "".
func (f Finding) rerun() string {
	before, after, ok := strings.Cut(f.Rerun, "{}")
	if !ok || f.ReplayFile == "" {
		return ""
	}
	return before + shell.Quote(f.ReplayFile) + after
}
