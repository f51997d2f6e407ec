package workload

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// Install makes the objects as they were given.
func (g *Given) Install() Workload { return g.installed().as(Lifecycle, "installing the samples") }

// InstallAtRest is Install for an operator that has done the work of its start.
func (g *Given) InstallAtRest() Workload {
	return script{}.settle().apply(g.All()...).as(Lifecycle, "installing the samples")
}

// PartialInstall is Install for objects that lack some of the samples.
func (g *Given) PartialInstall() Workload {
	return g.installed().as(Lifecycle, "making only some of the samples").partialAt(len(g.All()))
}

// Plain installs the samples, deletes them, and makes them again.
func (g *Given) Plain() Workload {
	return g.installed().delete(g.Samples...).settle().apply(g.Samples...).as(Lifecycle, "deleting the samples").andThen("making them again")
}

// Inheritances begin in the cluster in which an earlier release has brought the samples to rest.
// The user applies them again as they are, as any tool for deployment does.
func (g *Given) Inheritances(revision string) []Workload {
	upgraded, doing := script{{Verb: step.Inherit, Name: revision}}.apply(g.All()...).settle(), "the upgrade from "+revision
	return []Workload{upgraded.as(Lifecycle, doing), upgraded.delete(g.Samples...).as(Lifecycle, doing).andThen("deleting the samples")}
}

// Latecomers makes each sample that no other one names when all the others are at rest, and deletes it alone.
func (g *Given) Latecomers() (all []Workload) {
	for _, sample := range g.Roots() {
		if len(g.Samples) > 1 {
			all = append(all, script{}.apply(g.Without(sample)...).settle().apply(sample).settle().delete(sample).
				as(Lifecycle, "making "+title(sample)+" last").andThen("deleting it").partialAt(len(g.All())-1))
		}
	}
	return all
}

// Hurried returns the lifecycles in which the user does not wait for the operator.
func (g *Given) Hurried() []Workload {
	return []Workload{
		g.earlyDeletion(),
		g.installed().delete(g.Samples...).apply(g.Samples...).as(Lifecycle, "replacing the samples").hurried(),
		script{}.apply(g.All()...).delete(g.Samples...).apply(g.Samples...).as(Lifecycle, "replacing the samples as soon as they are made").hurried(),
	}
}

// SoonReplaced deletes the samples and at once makes them again, when the operator has just begun with them.
func (g *Given) SoonReplaced() Workload {
	return script{}.apply(g.All()...).advance(time.Second).delete(g.Samples...).apply(g.Samples...).as(Lifecycle, "replacing the samples after a second").hurried()
}

// Deletions returns the other ways in which the samples can go.
func (g *Given) Deletions() []Workload {
	all := []Workload{
		g.installed().deleteAs(metav1.DeletePropagationForeground, g.Samples...).settle().apply(g.Samples...).as(Lifecycle, "deleting the samples in the foreground").andThen("making them again"),
		g.installed().deleteAs(metav1.DeletePropagationOrphan, g.Samples...).settle().apply(g.Samples...).as(Orphaning, "orphaning the samples' children").andThen("making the samples again"),
	}
	if i := slices.IndexFunc(g.Samples, g.namespaced); i >= 0 {
		all = append(all, g.teardown(g.Samples[i]))
	}
	return all
}

// HeldDeletion deletes a sample that has another tool's finalizer too, which is removed when the operator is done.
func (g *Given) HeldDeletion(sample object) Workload {
	held := sample.DeepCopy()
	held.SetFinalizers(append(held.GetFinalizers(), anotherTool))
	return g.with(held).settle().delete(sample).settle().patch(sample, release).
		as(Surroundings, "deleting "+title(sample)+" while another tool's finalizer holds it")
}

// teardown deletes a sample's namespace. The default one cannot go, and the operator's
// own would take the operator with it, so the objects of those are made elsewhere.
func (g *Given) teardown(sample object) Workload {
	const doing = "deleting the namespace"
	if !builtIn(sample.GetNamespace()) && !slices.Contains(g.homes, sample.GetNamespace()) {
		return g.installed().delete(namespace(sample.GetNamespace())).as(Lifecycle, doing)
	}
	movers, team := g.neighbours(sample), namespace(vary.OtherNamespace)
	stay := slices.DeleteFunc(g.All(), func(o object) bool { return slices.Contains(movers, o) })
	sort := Lifecycle
	if slices.ContainsFunc(stay, func(o object) bool { return !isScenery(o) }) {
		sort = Surroundings // What stays may be about what has moved.
	}
	return script{}.apply(team).apply(stay...).apply(moved(movers, vary.OtherNamespace)...).settle().delete(team).as(sort, doing)
}

// LongName makes a sample under the longest name that a label can hold.
func (g *Given) LongName(sample object) Workload {
	name := sample.GetName() + "-" + strings.Repeat("x", validation.LabelValueMaxLength)
	return script{}.apply(g.Without(sample)...).apply(renamed(sample, strings.TrimRight(name[:validation.LabelValueMaxLength], "-."))).
		as(Surroundings, "giving "+sample.GetKind()+" a name of 63 characters")
}

// Upgrades edits each sample into its other versions.
func (g *Given) Upgrades() (all []Workload) {
	for _, version := range g.Versions {
		all = append(all, g.installed().apply(version).as(Edit, "applying another sample named "+title(version)))
	}
	return all
}
