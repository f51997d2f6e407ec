package step

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// A Fault is one that the user places by hand. sim.FaultSpec documents its fields.
type Fault struct {
	Type     schedule.Type `json:"type"`
	Operator string        `json:"operator,omitempty"`
	Kind     string        `json:"kind,omitempty"`
	Name     string        `json:"name,omitempty"`
	Verb     string        `json:"verb,omitempty"`
	For      time.Duration `json:"forNanos,omitempty"`
	Count    int           `json:"count,omitempty"`
	On       *Trigger      `json:"on,omitempty"`
}

// A Trigger is what a placed fault waits for.
type Trigger struct {
	Verb        string `json:"verb,omitempty"`
	Kind        string `json:"kind,omitempty"`
	Name        string `json:"name,omitempty"`
	Subresource string `json:"subresource,omitempty"`
	Nth         int    `json:"nth,omitempty"`
	Change      bool   `json:"change,omitempty"`
}

var requestVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "call"}

func (f Fault) validate() error {
	on := Trigger{}
	if f.On != nil {
		on = *f.On
	}
	if f.For < 0 || f.Count < 0 || on.Nth < 0 {
		return errors.New("a fault's duration, count and nth may not be negative")
	}
	for _, verb := range []string{f.Verb, on.Verb} {
		if verb != "" && !slices.Contains(requestVerbs, verb) {
			return fmt.Errorf("no request has the verb %q; use one of %v", verb, requestVerbs)
		}
	}
	return nil
}
