package reports

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/reconsim/reconsim/reports/internal/atomicfile"
)

// ReplayVersion is the version of replay files that this package writes, and
// the newest that it reads.
const ReplayVersion = 1

// ReplayKind is the "kind" of every replay file.
const ReplayKind = "Replay"

// A Replay is a shrunk run: the steps that are left, and the departures from
// the plain schedule that make them fail.
type Replay struct {
	// Kind and Version are set by Write.
	Kind    string `json:"kind"`
	Version int    `json:"version"`
	// Check and Message are those of the finding.
	Check   string `json:"check"`
	Message string `json:"message"`
	// Question is set if it was a hunt's question.
	Question bool   `json:"question,omitempty"`
	Seed     uint64 `json:"seed"`
	// FoundWith is the finding's seed, if that is not Seed. An undisturbed run has a seed of its own.
	FoundWith uint64 `json:"foundWith,omitempty"`
	Mode      string `json:"mode,omitempty"`
	// Scenario is the file or the test that the steps came from.
	Scenario  string   `json:"scenario,omitempty"`
	Operators []string `json:"operators,omitempty"`
	// Pace says when each step follows the one before.
	Pace string `json:"pace,omitempty"`
	// Latency is the virtual time that a request takes. With SlowUpdates, some updates take a second.
	Latency     time.Duration `json:"latencyNanos,omitempty"`
	SlowUpdates bool          `json:"slowUpdates,omitempty"`
	// Begin is when the run begins. If it is zero, the seed picks a time in January 2027.
	Begin time.Time `json:"begin,omitzero"`
	// Inline is set if requests are answered on their callers' goroutines.
	Inline bool `json:"inline,omitempty"`
	// Patient is set if the run waits for timers that cannot be seen before its end is judged.
	Patient bool `json:"patient,omitempty"`
	// ChecksOff names the checks that the run goes without.
	ChecksOff []string `json:"checksOff,omitempty"`
	// FaultsInWaits is set if faults strike while a Do step waits.
	FaultsInWaits bool `json:"faultsInWaits,omitempty"`
	// Fatal is set if the run ends its process, so that a worker has to make it.
	Fatal bool `json:"fatal,omitempty"`

	Steps      []ReplayStep `json:"steps"`
	Departures []Departure  `json:"departures"`
}

// A ReplayStep is one step of the user.
type ReplayStep struct {
	// Index is the step's place among those of the campaign, from 0.
	Index  int             `json:"index"`
	Verb   string          `json:"verb"`
	Name   string          `json:"name,omitempty"`
	Object json.RawMessage `json:"object,omitempty"`
	// Args are the verb's other arguments.
	Args json.RawMessage `json:"args,omitempty"`
	// Withheld is set if the step has a Secret's values, which are left to the scenario's or the test's own
	// step, or to the samples of the hunt.
	Withheld bool `json:"withheld,omitempty"`
}

// A Departure is a fault or a delay, named by what it hits.
type Departure struct {
	Type string `json:"type"`
	// At names a move, and Nth says which of the moves with that name is hit.
	At  string `json:"at"`
	Nth int    `json:"nth,omitempty"`
	// Moves and For say how long the departure lasts.
	Moves   int           `json:"moves,omitempty"`
	For     time.Duration `json:"forNanos,omitempty"`
	Variant string        `json:"variant,omitempty"`
	// Target is what a fault hits, if that is not the move itself.
	Target string `json:"target,omitempty"`
}

// ReadReplay reads a replay file.
func ReadReplay(path string) (*Replay, error) {
	replay := new(Replay)
	if err := replayFormat.read(path, replay); err != nil {
		return nil, err
	}
	if replay.Check == "" || replay.Seed == 0 {
		return nil, fmt.Errorf(`%s: a replay file needs "check" and "seed": restore it, or save the finding again`, path)
	}
	return replay, nil
}

// Write saves the replay atomically, and makes its folder if need be. Generated steps may
// hold Secrets, so only the file's owner may read it.
func (r *Replay) Write(path string) error {
	stored := *r
	stored.Kind, stored.Version = ReplayKind, ReplayVersion
	stored.Steps, stored.Departures = orEmpty(r.Steps), orEmpty(r.Departures)
	data, err := encode(stored)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, data, 0o600)
}
