package workload

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

func changing(c vary.Change) string {
	return map[vary.Way]string{vary.Add: "adding ", vary.Edit: "editing ", vary.Remove: "removing ", vary.Break: "breaking "}[c.Way] + c.Field
}

// doing names the kind too, if the samples are of several.
func (g *Given) doing(c vary.Change) string {
	if slices.ContainsFunc(g.Samples, func(o object) bool { return o.GetKind() != c.To.GetKind() }) {
		return changing(c) + " of the " + c.To.GetKind()
	}
	return changing(c)
}

// RoundTrip makes a change, and undoes it.
func (g *Given) RoundTrip(c vary.Change) Workload {
	return g.with(c.From, c.Needs...).settle().edit(c.From, c.To).settle().edit(c.To, c.From).as(Edit, g.doing(c)).andThen("undoing that")
}

// Redone makes a change, undoes it, and makes it again.
func (g *Given) Redone(c vary.Change) Workload {
	return g.with(c.From, c.Needs...).settle().edit(c.From, c.To).settle().edit(c.To, c.From).settle().edit(c.From, c.To).
		as(Edit, g.doing(c)+" back and forth")
}

// OneWay makes a change.
func (g *Given) OneWay(c vary.Change) Workload {
	return g.with(c.From, c.Needs...).settle().edit(c.From, c.To).as(Edit, g.doing(c))
}

// CreatedWith installs the changed sample.
func (g *Given) CreatedWith(c vary.Change) Workload {
	return g.with(c.To, c.Needs...).as(Edit, g.doing(c)+" in a new sample")
}

// Before installs the sample from which a change starts.
func (g *Given) Before(c vary.Change) Workload {
	return g.with(c.From, c.Needs...).as(Edit, "switching the parent of "+c.Field+" on")
}

// DeletedWith makes a change, and deletes the samples. Those that name others go first, and so meet the change.
func (g *Given) DeletedWith(c vary.Change) Workload {
	s := g.with(c.From, c.Needs...).settle().edit(c.From, c.To).settle().delete(g.Roots()...)
	if named := slices.DeleteFunc(slices.Clone(g.Samples), func(o object) bool { return !g.isNamed(o) }); len(named) > 0 {
		s = s.settle().delete(named...)
	}
	return s.as(Edit, g.doing(c)).andThen("deleting the samples")
}

// WhileStopped makes a change together with one that stops the sample, and then undoes the stop.
func (g *Given) WhileStopped(stop, c vary.Change) Workload {
	both := step.Patched(c.To, step.PatchBetween(stop.From, stop.To))
	return g.with(c.From).settle().edit(c.From, both).settle().edit(both, c.To).
		as(Edit, g.doing(c)+" together with "+stop.Field).andThen("undoing the latter")
}

// ReplacedWith deletes a sample, and at once makes it again with a change.
func (g *Given) ReplacedWith(c vary.Change) Workload {
	return g.with(c.From, c.Needs...).settle().delete(c.From).apply(c.To).as(Edit, "replacing "+title(c.To)+" by one with another "+c.Field).hurried()
}

// Recoveries returns the ways out of a change that cannot work: to undo it, to
// correct a sample that was made with it, and to delete that.
func (g *Given) Recoveries(c vary.Change) []Workload {
	born := g.with(c.To, c.Needs...).advance(whileBroken)
	return []Workload{
		g.with(c.From, c.Needs...).settle().edit(c.From, c.To).advance(whileBroken).edit(c.To, c.From).as(Recovery, g.doing(c)+" and undoing that"),
		born.edit(c.To, c.From).as(Recovery, "correcting a "+c.Field+" that never worked"),
		born.delete(g.Samples...).as(Recovery, "deleting a sample whose "+c.Field+" never worked"),
	}
}
