package workload

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/reconsim/reconsim/sim/internal/builtin"
)

const fittingName = "node-for-samples"

// isScenery reports whether an object is there only so that others can be.
func isScenery(o object) bool {
	return isNamespace(o) || o.GetKind() == "Node" && o.GetName() == fittingName || o.Object["provisioner"] == builtin.Provisioner
}

// fittingNode returns a Node with the labels and devices that the objects ask for, as
// their user's cluster would have. It is nil if every node will do.
func fittingNode(objects []object) object {
	w := wantsOf(objects)
	usual := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.DeleteFunc(w.labels, func(key, value string) bool { return usual[key] == value })
	if len(w.labels)+len(w.devices) == 0 {
		return nil
	}
	usual[corev1.LabelHostname] = fittingName
	maps.Copy(usual, w.labels)
	node := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Node"}}
	node.SetName(fittingName)
	node.SetLabels(usual)
	if len(w.devices) > 0 {
		node.SetAnnotations(map[string]string{builtin.DevicesAnnotation: strings.Join(slices.Sorted(maps.Keys(w.devices)), ",")})
	}
	return node
}

// missingClasses returns a StorageClass for each that the samples' claims name, and that is not among the present objects.
func missingClasses(samples, present []object) (classes []object) {
	for _, name := range slices.Sorted(maps.Keys(wantsOf(samples).classes)) {
		if name != builtin.StandardClass && !slices.ContainsFunc(present, func(o object) bool { return o.GetKind() == "StorageClass" && o.GetName() == name }) {
			classes = append(classes, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": map[string]any{"name": name},
				"provisioner": builtin.Provisioner, "allowVolumeExpansion": true,
			}})
		}
	}
	return classes
}

type wants struct {
	labels           map[string]string
	devices, classes map[string]bool
}

func wantsOf(objects []object) wants {
	w := wants{labels: map[string]string{}, devices: map[string]bool{}, classes: map[string]bool{}}
	for _, o := range objects {
		w.find("", o.Object["spec"])
	}
	return w
}

// isClaim tells a request for storage from the settings of an operator that makes the class itself.
func isClaim(fields map[string]any) bool {
	return slices.ContainsFunc([]string{"accessModes", "resources", "size", "storage", "storageSize", "capacity"}, func(key string) bool { return fields[key] != nil })
}

// find knows Kubernetes' own types by the names of their fields. at is that of the value.
func (w wants) find(at string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.find(at, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			text, isText := value[key].(string)
			switch {
			case at == "nodeSelector" && isText:
				w.labels[key] = text
			case (at == "limits" || at == "requests") && strings.Contains(key, "/"):
				w.devices[key] = true
			case (key == "storageClassName" || key == "storageClass") && isClaim(value) && len(validation.IsDNS1123Subdomain(text)) == 0:
				w.classes[text] = true
			case at == "nodeSelectorTerms" && key == "matchExpressions":
				w.require(value[key])
			default:
				w.find(key, value[key])
			}
		}
	}
}

func (w wants) require(expressions any) {
	list, _ := expressions.([]any)
	for _, item := range list {
		e, _ := item.(map[string]any)
		key, _ := e["key"].(string)
		if values, _, _ := unstructured.NestedStringSlice(e, "values"); e["operator"] == "In" && len(values) > 0 || e["operator"] == "Exists" {
			w.labels[key] = append(values, "")[0]
		}
	}
}
