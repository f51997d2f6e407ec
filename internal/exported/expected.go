package exported

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// localStatus names the fields of a status, at any depth, whose values hold only in one cluster or at one moment.
var localStatus = []string{
	"observedGeneration", "uid", "resourceVersion", "message", "collisionCount", "currentRevision", "updateRevision",
	"loadBalancer", "hostIP", "hostIPs", "podIP", "podIPs", "containerID", "imageID",
}

// Expect is [Clean] for an object that others will be compared with. It keeps the status, less what
// held only in the old cluster. It returns the paths that it removed, apart from the server's metadata.
func Expect(object *unstructured.Unstructured) []string {
	remove(object, []string{"metadata"}, serverMetadata...)
	before, status := object.DeepCopy(), object.Object["status"]
	Clean(object)
	object.SetOwnerReferences(nil) // which of them an apply kept depends on the steps before it
	if status != nil {
		dropLocal(status)
		object.Object["status"] = status
	}
	paths := removed("", before.Object, object.Object)
	slices.Sort(paths)
	return slices.Compact(paths)
}

func dropLocal(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(key string, field any) bool {
			dropLocal(field)
			return isLocal(key, field)
		})
	case []any:
		for _, item := range value {
			dropLocal(item)
		}
	}
}

func isLocal(key string, value any) bool {
	text, _ := value.(string)
	_, notTime := time.Parse(time.RFC3339, text)
	return notTime == nil || slices.Contains(localStatus, key)
}

// removed returns the paths that after lacks. The items of a list share one.
func removed(path string, before, after any) []string {
	var paths []string
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for key, value := range before {
			below := strings.TrimPrefix(path+"."+key, ".")
			if kept, ok := fields[key]; ok {
				paths = append(paths, removed(below, value, kept)...)
			} else {
				paths = append(paths, below)
			}
		}
	case []any:
		items, _ := after.([]any)
		for i := range min(len(before), len(items)) {
			paths = append(paths, removed(path+"[]", before[i], items[i])...)
		}
	}
	return paths
}
