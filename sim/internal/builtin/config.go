package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	defaultNodes = 3
	maxNodes     = 5000
)

// Config chooses the controllers and how Pods behave. The zero value runs them all.
type Config struct {
	// Disabled are the controllers that do not run, from Names.
	Disabled []string
	// Pods say how chosen Pods behave. The first that matches a Pod decides.
	Pods []PodBehavior
	// Nodes is how many nodes the cluster starts with. 0 means 3.
	Nodes int
	// Seed decides the addresses of Pods.
	Seed uint64
}

// Validate returns an error that names the first bad field and its fix.
func (c Config) Validate() error {
	for _, name := range c.Disabled {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("there is no built-in controller %q: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	if c.Nodes < 0 || c.Nodes > maxNodes {
		return fmt.Errorf("a cluster cannot have %d nodes: choose from 1 to %d", c.Nodes, maxNodes)
	}
	for i, behavior := range c.Pods {
		if err := behavior.validate(); err != nil {
			return fmt.Errorf("Pods[%d]: %w", i, err)
		}
	}
	return nil
}

func (c Config) nodes() int { return cmp.Or(c.Nodes, defaultNodes) }
