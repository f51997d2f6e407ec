package fault

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A leaf is a plain value with its JSON pointer.
type leaf struct {
	pointer string
	value   any
}

// filledIn returns the values that the API server has given an object in the operator's writes. Their
// writer manages them like its own, and sends them back with its next update, but has never chosen them.
func filledIn(r *state.Record) map[leaf]bool {
	filled := map[leaf]bool{}
	for _, write := range r.Written {
		sent, ok := sentIn(write)
		if !ok {
			continue
		}
		stored, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(write.New) // It was decoded from JSON or protobuf.
		chosen := map[leaf]bool{}
		for _, l := range leavesOf("", sent) {
			chosen[l] = true
		}
		for _, l := range leavesOf("", stored) {
			// A Secret's data may have been sent as stringData.
			filled[l] = filled[l] || !chosen[l] && !isEncoded(r, l.pointer)
		}
	}
	return filled
}

// sentIn decodes a write's body with no defaults. It reports false if that is no whole object of the stored version.
func sentIn(write *trace.Change) (sent state.Fields, ok bool) {
	if custom, isCustom := write.New.(*unstructured.Unstructured); isCustom {
		err := yaml.Unmarshal(write.Sent, &sent)
		return sent, err == nil && sent["apiVersion"] == custom.GetAPIVersion()
	}
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(write.Sent, nil, nil)
	if err != nil || reflect.TypeOf(object) != reflect.TypeOf(write.New) {
		return nil, false
	}
	sent, err = runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return sent, err == nil
}

func isEncoded(r *state.Record, pointer string) bool {
	return r.Ref.Kind == "Secret" && strings.HasPrefix(pointer, "/data/")
}
