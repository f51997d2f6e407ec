package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/internal/input"
)

// A packed is an object that waits for its turn as JSON, in a tenth of the memory.
// Until it is unpacked, it has only what names it and its owners.
type packed struct {
	input.Object
	data []byte
}

func pack(object input.Object) (packed, error) {
	data, err := json.Marshal(object.Object)
	head := &unstructured.Unstructured{}
	head.SetGroupVersionKind(object.GroupVersionKind())
	head.SetNamespace(object.GetNamespace())
	head.SetName(object.GetName())
	head.SetOwnerReferences(object.GetOwnerReferences())
	if object.Unstructured = head; err != nil {
		err = about(object, err)
	}
	return packed{object, data}, err
}

func (p packed) unpack() input.Object {
	p.Unstructured = &unstructured.Unstructured{}
	if err := json.Unmarshal(p.data, &p.Unstructured.Object); err != nil {
		panic(fmt.Sprintf("the object at %s cannot be read back: %v", p.Place(), err))
	}
	return p.Object
}
