package workload

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

const (
	anotherTool    = "example.com/another-tool"
	hold           = `{"metadata":{"finalizers":["` + anotherTool + `"]}}`
	release        = `{"metadata":{"finalizers":null}}`
	annotate       = `{"metadata":{"annotations":{"example.com/set-by":"another-tool"}}}`
	rolloutRestart = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"2025-01-01T00:00:00Z"}}}}}`
)

// annotations holds the patches by which people and tools steer other controllers, such as a cloud's.
var annotations = map[schema.GroupKind]string{
	{Kind: "Service"}:                             annotate,
	{Kind: "ServiceAccount"}:                      annotate,
	{Group: "networking.k8s.io", Kind: "Ingress"}: annotate,
	{Group: "apps", Kind: "Deployment"}:           rolloutRestart,
	{Group: "apps", Kind: "StatefulSet"}:          rolloutRestart,
	{Group: "apps", Kind: "DaemonSet"}:            rolloutRestart,
}

// Annotations has the user annotate each child that is commonly annotated.
func (g *Given) Annotations(children []trace.Ref) (all []Workload) {
	for _, ref := range children {
		child := builtInChild(ref)
		switch patch := annotations[child.GroupVersionKind().GroupKind()]; patch {
		case annotate:
			all = append(all, g.installed().patch(child, patch).as(Annotation, "annotating "+title(child)))
		case rolloutRestart:
			all = append(all, g.installed().patch(child, patch).as(Annotation, "a `kubectl rollout restart` of "+title(child)))
		}
	}
	return all
}

// JobCleanups deletes a Job when the cluster is at rest, as people and tools do with those that have finished.
func (g *Given) JobCleanups(children []trace.Ref) (all []Workload) {
	for _, ref := range children {
		if job := builtInChild(ref); ref.Group == "batch" && ref.Kind == "Job" {
			all = append(all, g.installed().deleteAs(metav1.DeletePropagationBackground, job).as(Surroundings, "cleaning up "+title(job)))
		}
	}
	return all
}

// Loaded has an autoscaler of the operator's call for so many replicas.
func (g *Given) Loaded(autoscaler trace.Ref, replicas int32) Workload {
	child := builtInChild(autoscaler)
	child.SetAPIVersion("autoscaling/v2")
	return g.installed().patch(child, fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, builtin.LoadAnnotation, replicas)).
		as(Surroundings, fmt.Sprintf("a load for which %s wants %d replicas", title(child), replicas))
}

// SlowRemoval makes a change for which the operator deletes a child, and lets that child go only after most deadlines have passed.
func (g *Given) SlowRemoval(c vary.Change, ref trace.Ref) []Workload {
	child := plainestAs(ref)
	if child == nil {
		return nil
	}
	return []Workload{g.with(c.From, c.Needs...).settle().patch(child, hold).edit(c.From, c.To).advance(whileBroken).patch(child, release).
		as(Surroundings, g.doing(c)+" while another tool's finalizer holds "+title(child)+" for 16 minutes")}
}

func builtInChild(ref trace.Ref) object {
	child := &unstructured.Unstructured{}
	child.SetGroupVersionKind(schema.GroupVersionKind{Group: ref.Group, Version: "v1", Kind: ref.Kind})
	child.SetNamespace(ref.Namespace)
	child.SetName(ref.Name)
	return child
}
