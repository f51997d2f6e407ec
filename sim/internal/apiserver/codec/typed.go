package codec

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

// UnmarshalObject decodes well-formed JSON into an empty object, as a client's library does.
// The kind and the server's own metadata are most of a usual object, so the library gets only the rest.
func UnmarshalObject(data []byte, obj runtime.Object) error {
	if kind, metadata := headOf(obj); metadata != nil {
		p := parser{text: string(data)}
		if rest := p.head(kind, metadata); !p.failed && utiljson.Unmarshal(rest, obj) == nil {
			return nil
		}
		reflect.ValueOf(obj).Elem().SetZero()
	}
	return utiljson.Unmarshal(data, obj)
}

// headOf returns the first two fields of an object, or nil if those are not the usual ones.
func headOf(obj runtime.Object) (*metav1.TypeMeta, *metav1.ObjectMeta) {
	whole := reflect.ValueOf(obj).Elem()
	if _, own := obj.(json.Unmarshaler); own || whole.Kind() != reflect.Struct || whole.NumField() < 2 {
		return nil, nil
	}
	kind, metadata := embedded[metav1.TypeMeta](whole, 0, ""), embedded[metav1.ObjectMeta](whole, 1, "metadata")
	if kind == nil {
		return nil, nil
	}
	return kind, metadata
}

func embedded[T any](whole reflect.Value, i int, name string) *T {
	field := whole.Type().Field(i)
	if tagged, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous || field.Type != reflect.TypeFor[T]() || tagged != name {
		return nil
	}
	return (*T)(whole.Field(i).Addr().UnsafePointer())
}

// head reads an object's kind and what the server keeps in its metadata, and returns the object without those.
func (p *parser) head(kind *metav1.TypeMeta, metadata *metav1.ObjectMeta) []byte {
	rest := append(make([]byte, 0, len(p.text)/2), '{')
	for name := range p.members {
		switch name {
		case "apiVersion":
			kind.APIVersion = p.string()
		case "kind":
			kind.Kind = p.string()
		case "metadata":
			rest = p.metadata(metadata, rest)
		default:
			rest = p.passOn(name, rest)
		}
	}
	return closed(rest)
}

func (p *parser) metadata(into *metav1.ObjectMeta, rest []byte) []byte {
	others := append(rest, `"metadata":{`...)
	empty := len(others)
	for name := range p.members {
		switch name {
		case "name":
			into.Name = p.string()
		case "namespace":
			into.Namespace = p.string()
		case "uid":
			into.UID = types.UID(p.string())
		case "resourceVersion":
			into.ResourceVersion = p.string()
		case "generation":
			into.Generation, _ = p.integer().(int64)
		case "creationTimestamp":
			into.CreationTimestamp = p.time()
		case "managedFields":
			into.ManagedFields = p.entries()
		default:
			others = p.passOn(name, others)
		}
	}
	if len(others) == empty {
		return rest
	}
	return append(closed(others), ',')
}

// passOn appends the member that is next, and a comma.
func (p *parser) passOn(name string, out []byte) []byte {
	return append(append(append(appendString(out, name), ':'), p.skip()...), ',')
}

func closed(members []byte) []byte { return append(bytes.TrimSuffix(members, []byte(",")), '}') }

func (p *parser) entries() []metav1.ManagedFieldsEntry {
	entries := []metav1.ManagedFieldsEntry{}
	for range p.items {
		var e metav1.ManagedFieldsEntry
		for name := range p.members {
			switch name {
			case "manager":
				e.Manager = p.string()
			case "operation":
				e.Operation = metav1.ManagedFieldsOperationType(p.string())
			case "apiVersion":
				e.APIVersion = p.string()
			case "time":
				e.Time = ptr.To(p.time())
			case "fieldsType":
				e.FieldsType = p.string()
			case "fieldsV1":
				if p.peek() != '{' {
					p.fail()
				}
				e.FieldsV1 = &metav1.FieldsV1{Raw: []byte(p.skip())}
			case "subresource":
				e.Subresource = p.string()
			default:
				p.fail()
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func (p *parser) time() metav1.Time {
	parsed, err := time.Parse(time.RFC3339, p.string())
	if err != nil {
		p.fail()
	}
	return metav1.Time{Time: parsed.Local()}
}
