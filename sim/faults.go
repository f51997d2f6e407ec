package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// Faults is a set of faults. Its zero value is the default set: those that every
// controller has to withstand. Those are lag, watch-drop, watch-expire, resync, api-error,
// lost-reply, conflict, slow and crash. Order and lag vary in every set.
type Faults struct {
	chosen bool
	names  []string
	// mentioned holds every name that was given, so that a misspelt one is an error.
	mentioned []string
}

// AllFaults returns the set of every fault.
func AllFaults() Faults { return OnlyFaults(FaultNames()...) }

// NoFaults returns the empty set. Order and lag still vary.
func NoFaults() Faults { return OnlyFaults() }

// OnlyFaults returns the set of the named faults.
func OnlyFaults(names ...string) Faults { return Faults{chosen: true}.With(names...) }

// With returns the set with the named faults added.
func (f Faults) With(names ...string) Faults {
	return Faults{chosen: true, names: slices.Concat(f.list(), names), mentioned: slices.Concat(f.mentioned, names)}
}

// Without returns the set less the named faults.
func (f Faults) Without(names ...string) Faults {
	kept := slices.DeleteFunc(f.list(), func(name string) bool { return slices.Contains(names, name) })
	return Faults{chosen: true, names: kept, mentioned: slices.Concat(f.mentioned, names)}
}

// FaultNames returns the name of every fault. Besides the default ones, which [Faults] names, those are
// stale-replica, drift, tamper, pod-failure, node-loss, node-drain, platform-webhook, outage, late-write,
// sigterm, lease-loss and webhook-outage. docs/faults.md says what each does, and how a [FaultSpec] aims it.
func FaultNames() []string { return namesOf(fault.Types()) }

func (f Faults) list() []string {
	if !f.chosen {
		return namesOf(fault.Defaults())
	}
	return slices.Clone(f.names)
}

func (f Faults) types() ([]schedule.Type, error) {
	for _, name := range f.mentioned {
		if !slices.Contains(FaultNames(), name) {
			return nil, fmt.Errorf("Config.Faults: there is no fault %q; use one of %v", name, FaultNames())
		}
	}
	names := f.list()
	return slices.DeleteFunc(fault.Types(), func(t schedule.Type) bool {
		return t != schedule.Lag && !slices.Contains(names, string(t))
	}), nil
}

func namesOf[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}

// A FaultSpec places one fault by hand. It strikes at the first chance after its
// step, and is withdrawn at the end of the next Settle. An empty field matches anything.
type FaultSpec struct {
	// Type is one of [FaultNames].
	Type     string
	Operator string
	// Kind picks the watches, the requests or, for drift, the object that is hit.
	Kind string
	// Name is the object's, and may hold the wildcard *.
	Name string
	// Verb is a request's: get, list, watch, create, update, patch, delete or deletecollection.
	// With "call" it is a [Call] that is hit, and Name is that call's.
	Verb string
	// For is how long a watch lags or stays away, a request takes, or a crashed
	// operator is down. 0 stands for the fault's own default, which for most is five seconds.
	For time.Duration
	// Count is the number of requests that are hit. 0 stands for 1.
	Count int
	// On, if set, holds the fault back until something happens.
	On *Trigger
}

// A Trigger is a request of an operator, or a change to an object, that sets a
// placed fault off. A fault set off by a request strikes before that is served.
type Trigger struct {
	Verb        string
	Kind        string
	Name        string
	Subresource string
	// Nth is the match that counts, from 1 and from the fault's step on. 0 stands for 1.
	Nth int
	// Change waits for a stored change, by anyone, rather than for a request.
	Change bool
}
