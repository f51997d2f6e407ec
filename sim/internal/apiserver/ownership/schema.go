package ownership

import (
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
)

// A Schema says how the lists and maps of some kinds merge. It is prepared when first called.
type Schema func() managedfields.TypeConverter

// ReflectedSchema covers one typed kind that BuiltinSchema lacks.
func ReflectedSchema(gvk schema.GroupVersionKind, example runtime.Object) Schema {
	return ModelSchema(false, func(models openapi.Models) { models.AddType(gvk, reflect.TypeOf(example).Elem()) })
}

// ModelSchema covers the kinds that add puts in the models.
func ModelSchema(preserveUnknownFields bool, add func(openapi.Models)) Schema {
	return sync.OnceValue(func() managedfields.TypeConverter {
		models := openapi.Models{}
		add(models)
		converter, err := managedfields.NewTypeConverter(models, preserveUnknownFields)
		if err != nil {
			// The real server, too, falls back to treating every list as atomic.
			return managedfields.NewDeducedTypeConverter()
		}
		return converter
	})
}

// A Converter returns an object of the kind, typed or not, in another of its versions. It leaves
// obj unchanged, and fails with a not-registered error for a version that does not exist.
type Converter func(obj codec.Object, version schema.GroupVersion) (codec.Object, error)

// library adapts a type and a Converter to the interfaces that managedfields asks for.
type library struct {
	typ     *codec.Type
	convert Converter
}

func (l library) New(schema.GroupVersionKind) (runtime.Object, error) { return l.typ.Empty(), nil }

// Default leaves a custom object, which still shares memory with the live one, to its caller.
func (l library) Default(obj runtime.Object) {
	if !l.typ.Custom() {
		l.typ.Default(obj.(codec.Object))
	}
}

func (l library) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	from := in.GetObjectKind().GroupVersionKind()
	version := target.(schema.GroupVersion)
	switch content, untyped := in.(*unstructured.Unstructured); {
	case from == l.typ.GVK && from.GroupVersion() == version && untyped && !l.typ.Custom():
		obj := l.typ.New()
		return obj, runtime.DefaultUnstructuredConverter.FromUnstructured(content.Object, obj)
	case from.GroupVersion() == version:
		return in, nil
	case l.convert == nil:
		return nil, runtime.NewNotRegisteredErrForKind("", version.WithKind(from.Kind))
	}
	return l.convert(in.(codec.Object), version)
}

func (library) Convert(in, out, _ any) error {
	return fmt.Errorf("no conversion from %T to %T", in, out)
}

func (library) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}
