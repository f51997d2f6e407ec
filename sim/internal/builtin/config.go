package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// All stands for every optional controller in Config.Enable.
const All = "all"

const (
	defaultNodes = 3
	maxNodes     = 5000
)

// Config chooses the controllers and how Pods behave. The zero value runs those of Names.
type Config struct {
	// Enable are the controllers of OptionalNames that run too, or All.
	Enable []string
	// Disabled are the controllers that do not run, even if Enable names them.
	Disabled []string
	// Pods say how chosen Pods behave. The first that matches a Pod decides.
	Pods []PodBehavior
	// Nodes is how many nodes the cluster starts with. 0 means 3.
	Nodes int
	// Seed decides the addresses of Pods.
	Seed uint64
	// RealTime has CronJobs run at all times, and not only after Set.PassTime.
	RealTime bool
}

// Validate returns an error that names the first bad field and its fix.
func (c Config) Validate() error {
	known := slices.Concat(Names(), OptionalNames())
	for _, name := range c.Disabled {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no built-in controller %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	for _, name := range c.Enable {
		if name != All && !slices.Contains(known, name) {
			return fmt.Errorf("there is no built-in controller %q to enable: give %q, or choose from %s", name, All, strings.Join(OptionalNames(), ", "))
		}
	}
	if c.Nodes < 0 || c.Nodes > maxNodes {
		return fmt.Errorf("a cluster cannot have %d nodes: choose from 1 to %d", c.Nodes, maxNodes)
	}
	for i, behavior := range c.Pods {
		if err := behavior.Validate(); err != nil {
			return fmt.Errorf("Pods[%d]: %w", i, err)
		}
	}
	return nil
}

func (c Config) nodes() int { return cmp.Or(c.Nodes, defaultNodes) }

// enables says whether an optional controller runs.
func (c Config) enables(name string) bool {
	return (slices.Contains(c.Enable, All) || slices.Contains(c.Enable, name)) && !slices.Contains(c.Disabled, name)
}

// chosen returns the controllers that run.
func (c Config) chosen() []registration {
	return append(
		filter(registry, func(r registration) bool { return !slices.Contains(c.Disabled, r.name) }),
		filter(optional, func(r registration) bool { return r.build != nil && c.enables(r.name) })...)
}
