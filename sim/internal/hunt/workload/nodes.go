package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

func node(name string, spec map[string]any) object {
	n := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Node", "spec": spec}}
	n.SetName(name)
	n.SetLabels(map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"})
	return n
}

func (s script) cordon(on bool, names ...string) script {
	for _, name := range names {
		s = s.apply(node(name, map[string]any{"unschedulable": on}))
	}
	return s
}

// NodeChanges adds a Node and takes it away, and cordons one that is there, for a while or for good.
func (g *Given) NodeChanges() []Workload {
	existing := builtin.FirstNodes()[0]
	added, used := node("added-node", map[string]any{}), node(existing, nil)
	if i := slices.IndexFunc(g.All(), func(o object) bool { return o.GetKind() == "Node" && !isScenery(o) }); i >= 0 {
		used = g.All()[i]
	}
	return []Workload{
		g.installed().apply(added).settle().delete(added).as(Surroundings, "adding a Node and deleting it"),
		g.installed().cordon(true, existing).advance(whileAbsent).cordon(false, existing).as(Surroundings, "cordoning a Node for a while"),
		g.installed().patch(used, `{"spec":{"unschedulable":true}}`).as(Surroundings, "cordoning "+title(used)),
	}
}

const withoutRoom = " while no Node takes Pods for 16 minutes"

// SlowInstall makes the samples in a cluster whose Nodes take their Pods only after most deadlines have passed.
func (g *Given) SlowInstall() Workload {
	nodes := builtin.FirstNodes()
	return script{}.cordon(true, nodes...).apply(g.All()...).advance(whileBroken).cordon(false, nodes...).as(Surroundings, "making the samples"+withoutRoom)
}

// SlowRollout does the same for the Pods that a change brings.
func (g *Given) SlowRollout(c vary.Change) Workload {
	nodes := builtin.FirstNodes()
	return g.with(c.From, c.Needs...).settle().cordon(true, nodes...).edit(c.From, c.To).advance(whileBroken).cordon(false, nodes...).
		as(Surroundings, g.doing(c)+withoutRoom)
}
