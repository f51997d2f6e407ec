package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// selectsOthers finds a child, such as a Service, that selects the Pods of another resource
// of its owner's kind. Each resource then has just what it has alone, and yet they interfere.
func selectsOthers(o *Outcome, now state.Snapshot) *Failure {
	for _, selecting := range now {
		field, selector := selectorOf(selecting)
		if len(selector) == 0 || selecting.Owner.Kind == "" {
			continue
		}
		owner := rootOf(now, selecting.Ref)
		for _, selected := range now {
			if selected.Ref.Namespace != selecting.Ref.Namespace || selected.Owner.Kind == "" || !hasAll(podLabelsOf(selected), selector) {
				continue
			}
			if other := rootOf(now, selected.Ref); other != owner && other.Kind == owner.Kind {
				return &Failure{
					Check: Interference, Cause: selecting.Ref.Kind + " selector", Object: selecting.Ref, Field: field,
					Message: fmt.Sprintf("%s of %s, which belongs to %s, also selects the Pods of %s", field, selecting.Ref, owner, other),
					Run:     o, Entries: o.End.Entries, Question: true, Compared: true,
				}
			}
		}
	}
	return nil
}

// selectorOf returns the labels by which an object picks Pods. It leaves out a selector with expressions.
func selectorOf(o state.Object) (field string, labels state.Fields) {
	for _, name := range []string{"selector", "podSelector"} {
		if selector := mapAt(o.Fields, "spec", name); selector != nil && selector["matchExpressions"] == nil {
			if o.Ref.Kind == "Service" || o.Ref.Kind == "ReplicationController" {
				return "spec." + name, selector
			}
			return "spec." + name, mapAt(selector, "matchLabels")
		}
	}
	return "", nil
}

func podLabelsOf(o state.Object) state.Fields {
	if o.Ref.Kind == "Pod" {
		return mapAt(o.Fields, "metadata", "labels")
	}
	return mapAt(o.Fields, "spec", "template", "metadata", "labels")
}

func mapAt(fields state.Fields, path ...string) state.Fields {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	found, _ := value.(state.Fields)
	return found
}

func hasAll(labels, wanted state.Fields) bool {
	for key, value := range wanted {
		if text, ok := value.(string); !ok || labels[key] != text {
			return false
		}
	}
	return true
}

// rootOf follows an object's owners to the last.
func rootOf(now state.Snapshot, object trace.Ref) trace.Ref {
	owners := map[trace.Ref]trace.Ref{}
	for _, o := range now {
		owners[o.Ref] = o.Owner
	}
	for steps := 0; owners[object].Kind != "" && steps < len(now); steps++ {
		object = owners[object]
	}
	return object
}
