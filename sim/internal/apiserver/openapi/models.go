package openapi

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

const (
	referencePrefix = "#/components/schemas/"
	kindExtension   = "x-kubernetes-group-version-kind"
)

// Models are schemas by name, which refer to one another.
type Models map[string]*spec.Schema

// markers are what comments in the source say of the types whose fields are tracked by these models.
var markers = map[string]spec.Extensions{
	"OwnerReference": {"x-kubernetes-map-type": "atomic"},
	"CustomResourceDefinitionStatus.conditions": {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": []any{"type"}},
	"JSONSchemaProps.x-kubernetes-validations":  {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": []any{"rule"}},
}

// AddType adds a typed kind and all that it refers to, and returns its name.
func (m Models) AddType(gvk schema.GroupVersionKind, goType reflect.Type) string {
	name := m.add(goType)
	m[name].AddExtension(kindExtension, []any{kindValue(gvk)})
	return name
}

// AddCustom adds a custom kind, and returns its name. It completes the schema in place with the
// fields that every object has, in embedded resources too.
func (m Models) AddCustom(gvk schema.GroupVersionKind, root *spec.Schema) string {
	metadata := m.property(reflect.TypeFor[metav1.ObjectMeta]())
	completeEmbedded(root, metadata)
	complete(root, metadata)
	root.AddExtension(kindExtension, []any{kindValue(gvk)})
	domain := strings.Split(gvk.Group, ".")
	slices.Reverse(domain)
	name := strings.Join(append(domain, gvk.Version, gvk.Kind), ".")
	m[name] = root
	return name
}

func complete(object *spec.Schema, metadata spec.Schema) {
	docs := metav1.TypeMeta{}.SwaggerDoc()
	object.SetProperty("apiVersion", *spec.StringProperty().WithDescription(docs["apiVersion"]))
	object.SetProperty("kind", *spec.StringProperty().WithDescription(docs["kind"]))
	object.SetProperty("metadata", metadata)
}

func completeEmbedded(s *spec.Schema, metadata spec.Schema) {
	if s == nil {
		return
	}
	for name, property := range s.Properties {
		completeEmbedded(&property, metadata)
		s.Properties[name] = property
	}
	if s.Items != nil {
		completeEmbedded(s.Items.Schema, metadata)
	}
	if s.AdditionalProperties != nil {
		completeEmbedded(s.AdditionalProperties.Schema, metadata)
	}
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded {
		complete(s, metadata)
	}
}

func kindValue(gvk schema.GroupVersionKind) map[string]any {
	return map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}
}

// add adds a struct type once, and returns its name.
func (m Models) add(t reflect.Type) string {
	name := util.ToRESTFriendlyName(t.PkgPath() + "." + t.Name())
	if m[name] != nil {
		return name
	}
	model := &spec.Schema{}
	m[name] = model
	model.Description = docsOf(t)[""]
	mark(model, t.Name())
	if !describeEncoding(model, t) {
		model.Type = []string{"object"}
		m.addFields(model, t)
	}
	return name
}

// describeEncoding describes a struct whose JSON is not that of its fields, if it is one.
func describeEncoding(model *spec.Schema, t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		model.Typed("string", "date-time")
	case reflect.TypeFor[intstr.IntOrString]():
		model.Format, model.OneOf = "int-or-string", []spec.Schema{*scalar("integer", ""), *scalar("string", "")}
	case reflect.TypeFor[resource.Quantity]():
		model.OneOf = []spec.Schema{*scalar("string", ""), *scalar("number", "")}
	default:
		_, encodesItself := reflect.New(t).Interface().(interface{ MarshalJSON() ([]byte, error) })
		return encodesItself
	}
	return true
}

func (m Models) addFields(model *spec.Schema, t reflect.Type) {
	docs := docsOf(t)
	for i := range t.NumField() {
		f := t.Field(i)
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			m.addFields(model, f.Type)
		case name != "" && name != "-":
			property := m.property(f.Type)
			property.Description = docs[name]
			extendByTag(&property, "x-kubernetes-patch-strategy", f.Tag.Get("patchStrategy"))
			extendByTag(&property, "x-kubernetes-patch-merge-key", f.Tag.Get("patchMergeKey"))
			mark(&property, t.Name()+"."+name)
			model.SetProperty(name, property)
		}
	}
}

func (m Models) property(t reflect.Type) spec.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return m.property(t.Elem())
	case reflect.Struct:
		return *new(spec.Schema).WithAllOf(*spec.RefSchema(referencePrefix + m.add(t)))
	case reflect.Map:
		element := m.property(t.Elem())
		return *spec.MapProperty(&element)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return *scalar("string", "byte")
		}
		element := m.property(t.Elem())
		return *spec.ArrayProperty(&element)
	case reflect.Bool:
		return *scalar("boolean", "")
	case reflect.Int32, reflect.Int64:
		return *scalar("integer", t.Kind().String())
	case reflect.Float64:
		return *scalar("number", "double")
	default:
		return *scalar("string", "")
	}
}

func scalar(name, format string) *spec.Schema {
	return new(spec.Schema).Typed(name, format)
}

func mark(s *spec.Schema, place string) {
	for name, value := range markers[place] {
		s.AddExtension(name, value)
	}
}

func extendByTag(s *spec.Schema, extension, tag string) {
	if tag != "" {
		s.AddExtension(extension, tag)
	}
}

func docsOf(t reflect.Type) map[string]string {
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return documented.SwaggerDoc()
	}
	return nil
}
