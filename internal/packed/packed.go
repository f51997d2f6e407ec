// Package packed keeps unstructured objects as JSON while they wait for their turn, in a tenth of the memory.
package packed

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// An Object shows only its kind, its name and its owners until it is unpacked.
type Object struct {
	metav1.PartialObjectMetadata
	data []byte
}

// Pack copies an object. It may hold any Go value that has a JSON form.
func Pack(object *unstructured.Unstructured) (*Object, error) {
	data, err := json.Marshal(object.Object)
	o := &Object{data: data}
	o.APIVersion, o.Kind, o.Namespace, o.Name = object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()
	o.OwnerReferences = object.GetOwnerReferences()
	return o, err
}

// Unpack returns a new copy of what was packed.
func (o *Object) Unpack() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(o.data, &object.Object); err != nil {
		panic(fmt.Sprintf("the %s %s cannot be read back: %v", o.Kind, o.Name, err))
	}
	return object
}
