package workload

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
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
		kind, child := schema.GroupKind{Group: ref.Group, Kind: ref.Kind}, &unstructured.Unstructured{}
		child.SetGroupVersionKind(kind.WithVersion("v1"))
		child.SetNamespace(ref.Namespace)
		child.SetName(ref.Name)
		switch patch := annotations[kind]; patch {
		case annotate:
			all = append(all, g.installed().patch(child, patch).as(Annotation, "annotating "+title(child)))
		case rolloutRestart:
			all = append(all, g.installed().patch(child, patch).as(Annotation, "a `kubectl rollout restart` of "+title(child)))
		}
	}
	return all
}
