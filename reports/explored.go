package reports

import (
	"cmp"
	"slices"
)

// Explored says how much a campaign tried. It covers the seeded runs.
type Explored struct {
	// Faults has an entry for each fault that the campaign allowed, by name.
	Faults    []FaultCount `json:"faults,omitempty"`
	Schedules Distinct     `json:"schedules"`
	EndStates Distinct     `json:"endStates"`
	// Converge is the virtual time that runs took to converge.
	Converge    Spread            `json:"converge"`
	Controllers []ControllerCount `json:"controllers,omitempty"`
	Moves       int               `json:"moves"`
	// Undisturbed counts the runs that the seeded ones were compared with.
	Undisturbed int `json:"undisturbed"`
}

// A FaultCount says how often one kind of fault struck.
type FaultCount struct {
	Name string `json:"name"`
	// Enabled counts the runs whose seed enabled the fault.
	Enabled int `json:"enabled"`
	Fired   int `json:"fired"`
}

// A ControllerCount says how much one controller worked.
type ControllerCount struct {
	Name       string `json:"name"`
	Reconciles int    `json:"reconciles"`
	Writes     int    `json:"writes"`
}

// AddFault adds to the counts of the named fault.
func (e *Explored) AddFault(add FaultCount) {
	i, found := slices.BinarySearchFunc(e.Faults, add.Name, func(f FaultCount, name string) int {
		return cmp.Compare(f.Name, name)
	})
	if !found {
		e.Faults = slices.Insert(e.Faults, i, FaultCount{Name: add.Name})
	}
	e.Faults[i].Enabled += add.Enabled
	e.Faults[i].Fired += add.Fired
}

// AddController adds to the counts of the named controller.
func (e *Explored) AddController(add ControllerCount) {
	i, found := slices.BinarySearchFunc(e.Controllers, add.Name, func(c ControllerCount, name string) int {
		return cmp.Compare(c.Name, name)
	})
	if !found {
		e.Controllers = slices.Insert(e.Controllers, i, ControllerCount{Name: add.Name})
	}
	e.Controllers[i].Reconciles += add.Reconciles
	e.Controllers[i].Writes += add.Writes
}

func (e *Explored) merge(other Explored) {
	for _, f := range other.Faults {
		e.AddFault(f)
	}
	for _, c := range other.Controllers {
		e.AddController(c)
	}
	e.Schedules.merge(other.Schedules)
	e.EndStates.merge(other.EndStates)
	e.Converge.merge(other.Converge)
	e.Moves += other.Moves
	// Every part of a campaign makes the same undisturbed runs.
	e.Undisturbed = max(e.Undisturbed, other.Undisturbed)
}

func (e *Explored) neverFired() []string {
	var names []string
	for _, f := range e.Faults {
		if f.Fired == 0 {
			names = append(names, f.Name)
		}
	}
	return names
}
