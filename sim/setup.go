package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/rbac"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/world"
)

const defaultQuiet = 5 * time.Minute

// CheckNames returns the name of every check.
func CheckNames() []string { return namesOf(check.Names()) }

// BuiltinNames returns the name of every built-in controller.
func BuiltinNames() []string { return slices.Concat(builtin.Names(), builtin.OptionalNames()) }

// setup checks the configuration, and reads its files.
func (c Config) setup() (*engine.Setup, error) {
	w := &engine.Setup{
		Config:   world.Config{Scheme: cmp.Or(c.Scheme, clientgoscheme.Scheme), Builtins: c.builtins(), Containers: c.containers(), Quiet: cmp.Or(c.Quiet, defaultQuiet)},
		Settings: check.Settings{Converged: c.Converged},
		Reactors: c.Reactors, BeforeRun: c.reset,
	}
	for _, o := range c.Operators {
		w.Operators = append(w.Operators, o.hosted)
	}
	for _, invariant := range c.Invariants {
		if invariant != nil {
			w.Invariants = append(w.Invariants, invariant)
		}
	}
	for _, rule := range c.Ignore {
		w.Rules = append(w.Rules, check.Ignore(rule))
	}
	for _, name := range c.EnableChecks {
		if name == "all" {
			w.Enabled = append(w.Enabled, check.OptIns()...)
		} else if w.Enabled = append(w.Enabled, check.Name(name)); !slices.Contains(CheckNames(), name) {
			return nil, fmt.Errorf(`Config.EnableChecks: there is no check %q; use "all", or some of %v`, name, check.OptIns())
		}
	}
	if len(c.Externals) > 0 {
		kinds := kindsByType(w.Scheme)
		w.Externals = func() state.Snapshot { return snapshotOf(c.Externals, kinds) }
	}
	if err := c.validate(w); err != nil {
		return nil, err
	}
	return w, c.load(w)
}

func (c Config) validate(w *engine.Setup) error {
	for i, o := range c.Operators {
		switch {
		case !o.made():
			return fmt.Errorf("Config.Operators[%d] needs a name and a function; make it with sim.Manager or sim.Process", i)
		case o.hosted.Replicas < 0:
			return fmt.Errorf("Config.Operators[%d] needs at least one replica", i)
		case slices.ContainsFunc(c.Operators[:i], func(other Operator) bool { return other.Name() == o.Name() }):
			return fmt.Errorf("Config.Operators has two named %q; give each its own name", o.Name())
		}
	}
	if c.Quiet < 0 {
		return errors.New("Config.Quiet is negative; leave it 0 for five minutes")
	}
	if c.Quiet > rest.LongestWait {
		return fmt.Errorf("Config.Quiet is %s, but no wait for rest outlasts %s; let more time pass with an Advance step", c.Quiet, rest.LongestWait)
	}
	for i, rule := range c.Ignore {
		if err := rule.Validate(); err != nil {
			return fmt.Errorf("Config.Ignore: rule %d: %w", i+1, err)
		}
	}
	return w.Builtins.Validate()
}

func (c Config) load(w *engine.Setup) (err error) {
	defer host.Steady()()
	if w.Definitions, err = apiserver.Load(c.CRDs, c.Webhooks, w.Scheme); err != nil {
		return err
	}
	if len(c.RBAC) > 0 {
		var operators []string
		for _, o := range c.Operators {
			operators = append(operators, o.Name())
		}
		if w.Policy, err = rbac.Load(c.RBAC, operators...); err != nil {
			return err
		}
		for _, o := range c.Operators {
			if account := o.hosted.Account; account.Name != "" {
				w.Policy = w.Policy.RunAs(o.Name(), account.Namespace, account.Name)
			}
		}
	}
	return w.Discover()
}

func (c Config) builtins() builtin.Config {
	config := builtin.Config{Enable: c.EnableBuiltins, Disabled: c.DisableBuiltins}
	for _, p := range c.Pods {
		config.Pods = append(config.Pods, *p.builtin())
	}
	return config
}

func (p PodBehavior) builtin() *builtin.PodBehavior {
	return &builtin.PodBehavior{
		Namespace: p.Namespace, Name: p.Name, Image: p.Image, Labels: p.Labels,
		Outcome: string(p.Outcome), After: p.After, ExitCode: p.ExitCode, Times: p.Times,
	}
}

// Validate returns the error for which a campaign would refuse the behaviour.
func (p PodBehavior) Validate() error { return p.builtin().Validate() }

// Validate returns the error for which a campaign would refuse the rule.
func (i Ignore) Validate() error { return check.Ignore(i).Validate() }

func (c Config) reset() {
	for _, external := range c.Externals {
		external.Reset()
	}
	if c.BeforeRun != nil {
		c.BeforeRun()
	}
}
