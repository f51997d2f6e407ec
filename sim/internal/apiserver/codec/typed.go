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
// What the server itself keeps in the metadata is most of a usual object, so the library gets only the rest.
func UnmarshalObject(data []byte, obj runtime.Object) error {
	if into := metadataIn(obj); into != nil {
		p := parser{text: string(data)}
		if kept, rest := p.splitMetadata(); !p.failed && utiljson.Unmarshal(rest, obj) == nil {
			into.Name, into.Namespace, into.UID, into.ResourceVersion = kept.Name, kept.Namespace, kept.UID, kept.ResourceVersion
			into.Generation, into.CreationTimestamp, into.ManagedFields = kept.Generation, kept.CreationTimestamp, kept.ManagedFields
			return nil
		}
	}
	return utiljson.Unmarshal(data, obj)
}

// metadataIn returns where the library would put an object's metadata, or nil if that is not plain to see.
func metadataIn(obj runtime.Object) *metav1.ObjectMeta {
	whole := reflect.ValueOf(obj).Elem()
	if _, own := obj.(json.Unmarshaler); own || whole.Kind() != reflect.Struct {
		return nil
	}
	field, _ := whole.Type().FieldByName("ObjectMeta")
	if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "metadata" || len(field.Index) != 1 {
		return nil
	}
	metadata, _ := reflect.TypeAssert[*metav1.ObjectMeta](whole.Field(field.Index[0]).Addr())
	return metadata
}

// splitMetadata reads what the server keeps in an object's metadata, and returns the object without that.
func (p *parser) splitMetadata() (kept metav1.ObjectMeta, rest []byte) {
	for name := range p.members {
		if name == "metadata" {
			break
		}
		p.skip()
	}
	rest = append(append(make([]byte, 0, len(p.text)/2), p.text[:p.at]...), '{')
	for name := range p.members {
		switch name {
		case "name":
			kept.Name = p.string()
		case "namespace":
			kept.Namespace = p.string()
		case "uid":
			kept.UID = types.UID(p.string())
		case "resourceVersion":
			kept.ResourceVersion = p.string()
		case "generation":
			kept.Generation, _ = p.integer().(int64)
		case "creationTimestamp":
			kept.CreationTimestamp = p.time()
		case "managedFields":
			kept.ManagedFields = p.entries()
		default:
			rest = append(append(append(appendString(rest, name), ':'), p.skip()...), ',')
		}
	}
	return kept, append(append(bytes.TrimSuffix(rest, []byte(",")), '}'), p.text[p.at:]...)
}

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
