package fault

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A nodeFault keeps an annotation on one node for a while. Built-in controllers do the rest, as
// they do when a test sets that annotation. They are started by the first strike.
type nodeFault struct {
	annotation, value string
	controllers       []string
	// ending follows the node's name in the story, when the annotation is removed.
	ending string
}

// fault completes one that has its odds, its words and its usual length.
func (n nodeFault) fault(f Fault) *Fault {
	f.Intrusion = trace.Mishap
	f.Strike = func(in *Injector, _ *world.Move, d *schedule.Departure) { n.strike(in, d, exposedNodes(in)) }
	f.Placed = func(in *Injector, p *Placement) bool {
		if p.Name == "" {
			return n.strike(in, p.Departure(), exposedNodes(in))
		}
		return n.strike(in, p.Departure(), slices.DeleteFunc(nodeNames(in), func(name string) bool { return !p.Names(nodeRef(name)) }))
	}
	f.Targets = func(live []*state.Record) (strikes []schedule.Departure) {
		for _, node := range nodesOf(live, isRunningPod) {
			strikes = append(strikes, schedule.Departure{Type: f.Type, Target: node, For: f.Lasts})
		}
		return strikes
	}
	return &f
}

func (n nodeFault) strike(in *Injector, d *schedule.Departure, nodes []string) bool {
	node, ok := pick(in, d, nodes, func(name string) string { return name })
	if ok {
		in.Cluster.StartNodeControllers(n.controllers...)
		in.send(d, nodeRef(node), func(schema.GroupVersionResource) *apiserver.Request { return n.annotate(node, &n.value) })
		n.endAfter(in, node, d.For, isPlaced(d))
	}
	return ok
}

// endAfter tries again for as long as a webhook that is down refuses the change.
func (n nodeFault) endAfter(in *Injector, node string, wait time.Duration, placed bool) {
	text := nodeRef(node).String() + " " + n.ending
	in.Push(&loop.Move{Name: text, Rank: loop.Work, NotBefore: time.Now().Add(wait), Pinned: placed, Do: func() {
		q := n.annotate(node, nil)
		q.By = stranger(in.Note("cluster", "patch", text))
		var err error
		in.Perform(func() { err = in.Server.Serve(q).Err }, func() {
			if apierrors.IsInternalError(err) {
				n.endAfter(in, node, aMoment, true)
			}
		})
	}})
}

func (n nodeFault) annotate(node string, value *string) *apiserver.Request {
	patch := state.Fields{"metadata": state.Fields{"annotations": state.Fields{n.annotation: value}}}
	return world.NewRequest("patch", corev1.SchemeGroupVersion.WithResource("nodes"), nodeRef(node), string(types.MergePatchType), patch)
}

func nodeRef(name string) trace.Ref { return trace.Ref{Kind: "Node", Name: name} }

func storedNodes(in *Injector) []kinds.Object {
	resource, _ := in.ResourceOf(nodeRef(""))
	return in.Server.List(resource, "")
}

func nodeNames(in *Injector) (names []string) {
	for _, node := range storedNodes(in) {
		names = append(names, node.GetName())
	}
	return names
}

// exposedNodes returns those whose trouble an operator could notice: any if it watches nodes, and else
// those with running Pods. It spares a node with a Pod that was given, since nobody would replace that.
// A cluster has trouble with one node at a time, and never with its only one.
func exposedNodes(in *Injector) []string {
	if nodes := storedNodes(in); len(nodes) < 2 || slices.ContainsFunc(nodes, isTroubled) {
		return nil
	}
	pods := in.Ledger.Live(func(r *state.Record) bool { return r.Ref.Kind == "Pod" })
	busy, spared := nodesOf(pods, isRunningPod), nodesOf(pods, isGiven)
	watched := len(in.Reflectors(func(r *world.Reflector) bool { return r.Kind.Kind == "Node" })) > 0
	return slices.DeleteFunc(nodeNames(in), func(name string) bool {
		return slices.Contains(spared, name) || !watched && !slices.Contains(busy, name)
	})
}

func isTroubled(node kinds.Object) bool {
	return node.GetAnnotations()[builtin.MachineAnnotation] != "" || node.GetAnnotations()[builtin.DrainAnnotation] != ""
}

// nodesOf returns the nodes of those of the records that are Pods and that keep accepts, sorted.
func nodesOf(records []*state.Record, keep func(*state.Record) bool) (nodes []string) {
	for _, r := range records {
		if pod, ok := r.Object.(*corev1.Pod); ok && keep(r) {
			nodes = append(nodes, pod.Spec.NodeName)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
