package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"
)

const protobufMagic = "k8s\x00"

// Object encodes one object, or its metadata.
func (f Format) Object(d *Document) []byte {
	if f.As != "" {
		d = d.Metadata()
	}
	if f.Media == runtime.ContentTypeProtobuf {
		return envelope(d.Object.GetObjectKind().GroupVersionKind(), d.message())
	}
	return f.text(d.JSON())
}

// Plain encodes a Status or a Table.
func (f Format) Plain(obj runtime.Object) []byte {
	if f.Media == runtime.ContentTypeProtobuf {
		return envelope(obj.GetObjectKind().GroupVersionKind(), marshalMessage(obj.(message)))
	}
	return f.text(MarshalJSON(obj))
}

// List encodes a list of the given kind from its items' own encodings.
func (f Format) List(kind schema.GroupVersionKind, meta metav1.ListMeta, items []*Document) []byte {
	if f.As != "" {
		kind = metav1.SchemeGroupVersion.WithKind(string(AsMetadataList))
	}
	encoded, size := make([][]byte, len(items)), 0
	for i, item := range items {
		encoded[i] = f.item(item)
		size += len(encoded[i]) + binary.MaxVarintLen32
	}
	if f.Media == runtime.ContentTypeProtobuf {
		return protobufList(kind, meta, encoded, size)
	}
	return f.text(jsonList(kind, meta, encoded, size))
}

// item returns a protobuf message, or JSON without its opening brace.
// The items of a built-in kind's list do not repeat their kind.
func (f Format) item(d *Document) []byte {
	if f.As != "" {
		d = d.Metadata()
	}
	if f.Media == runtime.ContentTypeProtobuf {
		return d.message()
	}
	data := d.JSON()
	if _, typed := d.Object.(message); typed && f.As == "" {
		if start := bytes.Index(data, []byte(`"metadata":`)); start > 0 {
			return data[start:]
		}
	}
	return data[1:]
}

func jsonList(kind schema.GroupVersionKind, meta metav1.ListMeta, items [][]byte, size int) []byte {
	const roomForHead = 256
	list := fmt.Appendf(make([]byte, 0, size+roomForHead), `{"kind":%q,"apiVersion":%q,"metadata":%s,"items":[`, kind.Kind, kind.GroupVersion().String(), MarshalJSON(meta))
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(append(list, '{'), item...)
	}
	return append(list, "]}\n"...)
}

func protobufList(kind schema.GroupVersionKind, meta metav1.ListMeta, items [][]byte, size int) []byte {
	head := marshalMessage(&meta)
	list := appendField(make([]byte, 0, size+len(head)+binary.MaxVarintLen32), 1, head)
	for _, item := range items {
		list = appendField(list, 2, item)
	}
	return envelope(kind, list)
}

// Frame wraps an encoded object as one event of a watch.
func (f Format) Frame(event watch.EventType, object []byte) []byte {
	const overhead = 48
	frame := make([]byte, 0, len(object)+overhead)
	if f.Media != runtime.ContentTypeProtobuf {
		frame = append(append(append(frame, `{"type":"`...), event...), `","object":`...)
		return append(append(frame, object...), "}\n"...)
	}
	const lengthPrefix = 4
	frame = appendField(frame[:lengthPrefix], 1, event)
	frame = appendHeader(frame, 2, fieldSize(len(object)))
	frame = appendField(frame, 1, object)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthPrefix)) //nolint:gosec // an object is a few MiB at most
	return frame
}

func (f Format) text(data []byte) []byte {
	if f.Media != runtime.ContentTypeYAML {
		return data
	}
	converted, err := yaml.JSONToYAML(data)
	if err != nil {
		// JSON is YAML too, and holds the few strings that the YAML library refuses.
		return data
	}
	return converted
}

// envelope wraps a message as a runtime.Unknown.
func envelope(kind schema.GroupVersionKind, raw []byte) []byte {
	apiVersion := kind.GroupVersion().String()
	typeSize := fieldSize(len(apiVersion)) + fieldSize(len(kind.Kind))
	out := make([]byte, 0, len(protobufMagic)+fieldSize(typeSize)+fieldSize(len(raw)))
	out = appendHeader(append(out, protobufMagic...), 1, typeSize)
	out = appendField(appendField(out, 1, apiVersion), 2, kind.Kind)
	return appendField(out, 2, raw)
}

func fieldSize(length int) int {
	return protowire.SizeTag(1) + protowire.SizeBytes(length)
}

func appendHeader(out []byte, number protowire.Number, length int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(out, number, protowire.BytesType), uint64(length)) //nolint:gosec // a length is not negative
}

func appendField[T ~string | ~[]byte](out []byte, number protowire.Number, value T) []byte {
	return append(appendHeader(out, number, len(value)), value...)
}
