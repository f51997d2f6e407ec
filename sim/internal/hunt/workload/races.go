package workload

import "github.com/reconsim/reconsim/sim/internal/vary"

// race puts some acts straight after a script, whose work the first of them may then interrupt.
func race(first, then script, sort Sort, doing string) Workload {
	w := append(first[:len(first):len(first)], then...).as(sort, doing).hurried()
	w.Racing = len(first)
	return w
}

// earlyDeletion deletes the samples while they are being installed.
func (g *Given) earlyDeletion() Workload {
	return race(script{}.apply(g.All()...), script{}.delete(g.Samples...), Lifecycle, "deleting the samples as soon as they are made")
}

// Races makes a change during the install, and undoes it or deletes the samples while the change is being worked on.
func (g *Given) Races(c vary.Change) []Workload {
	made := g.with(c.From, c.Needs...)
	edited := made.settle().edit(c.From, c.To)
	return []Workload{
		race(made, script{}.edit(c.From, c.To), Edit, g.doing(c)+" during the install"),
		race(edited, script{}.edit(c.To, c.From), Edit, g.doing(c)+" and at once undoing that"),
		race(edited, script{}.delete(g.Samples...), Edit, g.doing(c)+" and at once deleting the samples"),
	}
}
