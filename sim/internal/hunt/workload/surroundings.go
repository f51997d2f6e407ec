package workload

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// whileAbsent is how long a dependency stays away.
const whileAbsent = 3 * time.Minute

// Dependencies returns the objects that a sample may depend on: the needs, and the samples that another names.
func (g *Given) Dependencies() []object {
	return slices.DeleteFunc(g.All(), func(o object) bool {
		return isScenery(o) || slices.Contains(g.Samples, o) && !g.isNamed(o)
	})
}

// isNamed reports whether another sample mentions this one.
func (g *Given) isNamed(sample object) bool {
	return slices.ContainsFunc(g.Samples, func(other object) bool { return other != sample && reference.Mentions(other.Object, sample.GetName()) })
}

// Absences lets a dependency come late, and go for a while.
func (g *Given) Absences(dependency object) []Workload {
	name := title(dependency)
	return []Workload{
		script{}.apply(g.Without(dependency)...).advance(whileAbsent).apply(dependency).as(Absence, "the late arrival of "+name),
		g.installed().delete(dependency).advance(whileAbsent).apply(dependency).as(Surroundings, "deleting "+name+" and making it again"),
	}
}

// NeedEdits changes a need under the samples, and then under a sibling too, which shares it.
func (g *Given) NeedEdits(c vary.Change) []Workload {
	doing := changing(c) + " of " + title(c.From)
	if c.Way != vary.Edit {
		return []Workload{g.installed().edit(c.From, c.To).advance(whileAbsent).edit(c.To, c.From).as(Surroundings, doing+" and undoing that")}
	}
	all := []Workload{g.installed().edit(c.From, c.To).as(Surroundings, doing)}
	if c.Round == 0 {
		all = append(all, g.installed().apply(sibling(g.Samples[0])).settle().edit(c.From, c.To).as(Sibling, doing+", which two samples share"))
	}
	return all
}

// NamespaceChanges labels the namespace of the first sample, and makes another.
func (g *Given) NamespaceChanges() []Workload {
	home, team := namespace(cmp.Or(g.Samples[0].GetNamespace(), metav1.NamespaceDefault)), namespace(vary.OtherNamespace)
	return []Workload{
		g.installed().patch(home, `{"metadata":{"labels":{"example.com/team":"alpha"}}}`).as(Surroundings, "labelling "+title(home)),
		g.installed().apply(team).settle().delete(team).as(Surroundings, "making a Namespace").andThen("deleting it"),
	}
}

// sibling's name begins with the sample's, as "shop" and "shop-b" do.
func sibling(sample object) object { return renamed(sample, sample.GetName()+"-b") }

// Twins makes a second sample, beside the first and in another namespace, and
// deletes either of the two. The second is made from version.
func (g *Given) Twins(sample, version object) []Workload {
	pair := func(sort Sort, twin object, made script, doing string) []Workload {
		return []Workload{made.delete(twin).as(sort, doing).andThen("deleting it"), made.delete(sample).as(sort, doing).andThen("deleting the first")}
	}
	second := sibling(version)
	all := pair(Sibling, second, g.installed().apply(second).settle(), "making a second "+sample.GetKind())
	if !g.namespaced(sample) {
		return all
	}
	copies := g.elsewhere(sample, version, vary.OtherNamespace)
	made := g.installed().apply(copies...).settle()
	return append(all, pair(Namesake, copies[len(copies)-1], made, "making "+phrase.A(sample.GetKind())+" of the same name in another namespace")...)
}

// elsewhere returns another namespace, copies in it of what a sample needs from its own, and last of all a version of the sample.
func (g *Given) elsewhere(sample, version object, to string) []object {
	needed := slices.DeleteFunc(g.neighbours(sample), func(o object) bool {
		return o == sample || slices.Contains(g.Samples, o) && !reference.Mentions(sample.Object, o.GetName())
	})
	return append([]object{namespace(to)}, moved(append(needed, version), to)...)
}

// JoinedNames makes two more samples whose namespaces and names are one string when a hyphen joins them, in either order.
// The second is made from version, and is deleted again.
func (g *Given) JoinedNames(sample, version object) []Workload {
	const short, long = "twin", "twin-twin"
	if !g.namespaced(sample) {
		return nil
	}
	first, second := g.elsewhere(sample, renamed(sample, long), short), g.elsewhere(sample, renamed(version, short), long)
	return []Workload{g.installed().apply(first...).apply(second...).settle().delete(second[len(second)-1]).
		as(Namesake, "making "+title(first[len(first)-1])+" and "+title(second[len(second)-1])).andThen("deleting the second")}
}

// Second makes a sample's sibling when the cluster is at rest. That is its last act.
func (g *Given) Second(sample object) Workload {
	return g.installed().apply(sibling(sample)).as(Sibling, "making a second "+sample.GetKind())
}

// Together makes a sample and its sibling at once, so that they may be given what only one can have.
func (g *Given) Together(sample object) Workload {
	return g.with(sample).apply(sibling(sample)).as(Sibling, "making a second "+sample.GetKind()+" together with the first").hurried()
}

// mostSharedNames is how many samples are given the name of one of another kind.
const mostSharedNames = 3

// SharedNames makes samples of two kinds under one name, so that children which are named after them may collide.
func (g *Given) SharedNames() (all []Workload) {
	roots := slices.DeleteFunc(g.Roots(), func(o object) bool { return !g.namespaced(o) })
	for i := 1; i < len(roots) && len(all) < mostSharedNames; i++ {
		first, second := roots[i-1], renamed(roots[i], roots[i-1].GetName())
		if first.GetNamespace() == second.GetNamespace() && step.Intent(g.All()).Index(second) < 0 {
			all = append(all, script{}.apply(g.Without(roots[i])...).settle().apply(second).
				as(Sibling, "giving "+phrase.A(second.GetKind())+" the name of "+title(first)).partialAt(len(g.All())-1))
		}
	}
	return all
}
