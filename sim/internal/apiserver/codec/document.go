package codec

import (
	"bytes"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A message is a generated protobuf type.
type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
	Size() int
}

// A Document is an immutable object, which knows its kind, and the encodings made of it so far.
// It is safe for concurrent use. The bytes that it returns must not be changed.
type Document struct {
	Object Object

	mu             sync.Mutex
	json, protobuf []byte
	metadata       *Document
}

// Value returns the object, and nil for a nil Document.
func (d *Document) Value() Object {
	if d == nil {
		return nil
	}
	return d.Object
}

// JSON returns the object as JSON.
func (d *Document) JSON() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.json == nil {
		d.json = marshalObject(d.Object)
	}
	return d.json
}

// Content returns the object as decoded JSON, which must not be changed.
func (d *Document) Content() map[string]any {
	if u, ok := d.Object.(*unstructured.Unstructured); ok {
		return u.Object
	}
	content, _, _ := UnmarshalContent(d.JSON()) // it has just been encoded
	return content
}

// message returns a typed object as protobuf, with no envelope.
func (d *Document) message() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.protobuf == nil {
		d.protobuf = marshalMessage(d.Object.(message))
	}
	return d.protobuf
}

// Metadata returns the object as a PartialObjectMetadata.
func (d *Document) Metadata() *Document {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.metadata == nil {
		partial := meta.AsPartialObjectMetadata(d.Object)
		partial.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind(string(AsMetadata)))
		d.metadata = &Document{Object: partial}
	}
	return d.metadata
}

// Equal says whether storing obj in place of the document would change no byte.
func (d *Document) Equal(obj Object) bool {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return equalMaps(u.Object, d.Object.(*unstructured.Unstructured).Object)
	}
	m := obj.(message)
	return m.Size() == d.Object.(message).Size() && bytes.Equal(d.message(), marshalMessage(m))
}

func marshalObject(obj Object) []byte {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return MarshalContent(u.Object)
	}
	return MarshalJSON(obj)
}

func marshalMessage(m message) []byte {
	data, err := m.Marshal()
	if err != nil {
		panic(fmt.Sprintf("encoding %#v as protobuf: %v", m, err))
	}
	return data
}

// Size returns the number of bytes that the real server would store.
func (d *Document) Size() int {
	if m, ok := d.Object.(message); ok {
		return m.Size()
	}
	return len(d.JSON())
}
