package reports

import "time"

// A Finding is a check that failed, with its counterexample.
type Finding struct {
	// Check is the name of the check, such as "converged" or "hot-loop".
	Check   string `json:"check"`
	Message string `json:"message"`
	// Seed, as the first seed of a campaign of one run, gives this failure again.
	Seed uint64 `json:"seed"`
	// Scenario is set where a report lists the findings of several.
	Scenario string `json:"scenario,omitempty"`
	// Key is shared by equal failures. Empty stands for the check and the message.
	Key string `json:"key,omitempty"`
	// Count is the number of seeded runs that failed this way.
	Count int `json:"count"`
	// Undisturbed is set if a run with no faults fails this way.
	Undisturbed bool `json:"undisturbed,omitempty"`
	// Expected is set if the scenario asks for this finding.
	Expected bool `json:"expected,omitempty"`
	// Repeatable is set if replaying the run made the same moves.
	Repeatable bool `json:"repeatable"`
	// FirstDifference describes the first move at which the replay differed.
	FirstDifference string `json:"firstDifference,omitempty"`
	// Repeat is the line that repeats the failure.
	Repeat string `json:"repeat,omitempty"`
	// Accept is the one-line rule with which an author accepts this behaviour as intended.
	Accept string `json:"accept,omitempty"`
	// Workload is the steps that lead to the finding, as a scenario file or as Go, to paste into a test.
	Workload string `json:"workload,omitempty"`
	// Faults counts the faults that are left after shrinking.
	Faults int `json:"faults"`
	// Story tells the shrunk run in the moves that matter.
	Story []Line `json:"story,omitempty"`
	// Diff shows how the state differs from what was wanted, in lines that start
	// with "-", "+" or a space.
	Diff string `json:"diff,omitempty"`
	// Stack is where the operator panicked or waits.
	Stack string `json:"stack,omitempty"`
	// Timeline is every move of the shrunk run.
	Timeline []Move `json:"timeline,omitempty"`
	// Series are the numbers in spec and status, over the shrunk run.
	Series []Series `json:"series,omitempty"`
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
	// Logs are the operator's own log lines.
	Logs []string `json:"logs,omitempty"`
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
	// Logs are the operator's own log lines.
	Logs []string `json:"logs,omitempty"`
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
}

func (f Finding) identity() string {
	if f.Key != "" {
		return f.Key
	}
	return f.Check + "\x00" + f.Message
}
