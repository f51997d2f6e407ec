package step

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/reconsim/reconsim/internal/exported"
	"github.com/reconsim/reconsim/internal/packed"
	"github.com/reconsim/reconsim/internal/shape"
)

// serverSet lists the metadata that an exported object carries and no user writes.
var serverSet = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
	"deletionGracePeriodSeconds", "managedFields", "selfLink",
}

// Copy returns a deep copy of the user's object. An unstructured one that was
// written by hand often holds an int or a []string, which its own DeepCopy
// refuses, so it is packed.
func Copy(obj client.Object) client.Object {
	given, ok := obj.(*unstructured.Unstructured)
	if !ok {
		return obj.DeepCopyObject().(client.Object)
	}
	copied, err := packed.Pack(given)
	if err != nil {
		return given // Prepare reports it.
	}
	return copied
}

// Prepare checks the step, and sets Object from Given.
func (s *Step) Prepare(scheme *runtime.Scheme) error {
	if waiting, ok := s.Given.(*packed.Object); ok {
		s.Given = waiting.Unpack()
	}
	if s.Given != nil {
		object, err := toUnstructured(s.Given, scheme)
		if err != nil {
			return err
		}
		_, untyped := s.Given.(runtime.Unstructured)
		s.Given, s.Object, s.fromStruct = nil, object, !untyped
		s.trim()
	}
	return s.validate()
}

func toUnstructured(given runtime.Object, scheme *runtime.Scheme) (*unstructured.Unstructured, error) {
	gvk, err := apiutil.GVKForObject(given, scheme)
	if runtime.IsNotRegisteredError(err) {
		return nil, fmt.Errorf("the scheme lacks the type %T; add it to Config.Scheme with its package's AddToScheme", given)
	}
	if err != nil {
		return nil, fmt.Errorf("the object needs an apiVersion and a kind: %w", err)
	}
	data, err := json.Marshal(given)
	if err != nil {
		return nil, fmt.Errorf("the object has no JSON form: %w", err)
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, &object.Object); err != nil {
		return nil, fmt.Errorf("the object's JSON is not an object: %w", err)
	}
	object.SetGroupVersionKind(gvk)
	if _, untyped := given.(runtime.Unstructured); !untyped {
		dropNulls(object.Object)
	}
	return object, nil
}

// dropNulls removes what Go structs write for fields that were left unset.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if field == nil {
				delete(value, key)
			}
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// trim leaves of the object only what the verb uses.
func (s *Step) trim() {
	switch s.Verb {
	case Assert, Error:
		if exported.Is(s.Object) {
			s.expectExported()
		}
		asStored(s.Object)
	case Apply:
		if !exported.Is(s.Object) && !shape.IsZero(s.Object.Object["status"]) {
			s.unused = "its status is not applied; write that through the subresource status"
		}
		delete(s.Object.Object, "status")
		for _, field := range serverSet {
			unstructured.RemoveNestedField(s.Object.Object, "metadata", field)
		}
	case Patch, Delete:
		s.Object = reference(s.Object)
	default:
	}
}

func (s *Step) expectExported() {
	if paths := exported.Expect(s.Object); len(paths) > 0 {
		s.unused = fmt.Sprintf("the object has a uid or a resourceVersion, so what may have held only in its old cluster is not compared: %s. Remove those two to compare all",
			strings.Join(paths, ", "))
	}
}

func (s *Step) validate() error {
	switch s.Verb {
	case Apply, Patch, Delete:
		if s.Object.GetName() == "" {
			return errors.New("the object has no name; set metadata.name")
		}
		if s.Verb == Patch {
			var fields map[string]any
			if err := json.Unmarshal([]byte(s.Patch), &fields); err != nil {
				return fmt.Errorf(`the patch must be a JSON object such as {"spec":{"replicas":5}}: %w`, err)
			}
		}
	case Advance:
		if s.For < 0 {
			return errors.New("time cannot go back; give a duration of 0 or more")
		}
	case Place:
		return s.Fault.validate()
	default:
	}
	return nil
}
