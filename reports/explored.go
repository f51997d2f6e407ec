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
	// Covered says how far each sweep of a hunt came, in the order of the sweeps.
	Covered []Coverage `json:"covered,omitempty"`
}

// A Coverage says how much of one sweep was tried, as in "fields 38 of 41".
// Merging adds the counts, so a shard counts only its own share of the sweep.
type Coverage struct {
	// Name is what was swept, in the plural.
	Name  string `json:"name"`
	Tried int    `json:"tried"`
	Total int    `json:"total"`
	// LeftOut names what the budget did not reach.
	LeftOut []string `json:"leftOut,omitempty"`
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
	f := entry(&e.Faults, FaultCount{Name: add.Name}, func(f FaultCount) string { return f.Name })
	f.Enabled += add.Enabled
	f.Fired += add.Fired
}

// AddController adds to the counts of the named controller.
func (e *Explored) AddController(add ControllerCount) {
	c := entry(&e.Controllers, ControllerCount{Name: add.Name}, func(c ControllerCount) string { return c.Name })
	c.Reconciles += add.Reconciles
	c.Writes += add.Writes
}

func (e *Explored) addCoverage(add Coverage) {
	i := slices.IndexFunc(e.Covered, func(c Coverage) bool { return c.Name == add.Name })
	if i < 0 {
		i, e.Covered = len(e.Covered), append(e.Covered, Coverage{Name: add.Name})
	}
	c := &e.Covered[i]
	c.Tried += add.Tried
	c.Total += add.Total
	c.LeftOut = append(c.LeftOut, add.LeftOut...)
}

// entry returns the element of a sorted list that has blank's key, which is
// blank itself, inserted, if there was none.
func entry[T any, K cmp.Ordered](list *[]T, blank T, key func(T) K) *T {
	i, found := slices.BinarySearchFunc(*list, key(blank), func(t T, k K) int { return cmp.Compare(key(t), k) })
	if !found {
		*list = slices.Insert(*list, i, blank)
	}
	return &(*list)[i]
}

func (e *Explored) merge(other Explored) {
	for _, f := range other.Faults {
		e.AddFault(f)
	}
	for _, c := range other.Controllers {
		e.AddController(c)
	}
	for _, c := range other.Covered {
		e.addCoverage(c)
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
