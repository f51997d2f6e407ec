//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

// An object is decoded JSON.
type object = map[string]any

const (
	asJSON         = runtime.ContentTypeJSON
	asProtobuf     = runtime.ContentTypeProtobuf
	asTable        = "application/json;as=Table;v=v1;g=meta.k8s.io"
	asMetadata     = "application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io"
	asMetadataList = "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io"

	mergePatch     = string(types.MergePatchType)
	strategicPatch = string(types.StrategicMergePatchType)
	jsonPatch      = string(types.JSONPatchType)
	applyPatch     = string(types.ApplyPatchType)
)

// A request is what both servers are asked. Its texts may hold aliases, such as "uid-2", which
// stand for a different value on each side.
type request struct {
	method, path        string
	query               url.Values
	contentType, accept string
	body                any
	user                string // to impersonate
	// onto, if set, makes body an edit to an object as this side answered it earlier.
	onto *sighting
}

// A sighting names one of the answers that held an object.
type sighting struct {
	key   string
	index int
}

func (r request) String() string {
	text := fmt.Sprintf("%s %s?%s", r.method, r.path, r.query.Encode())
	if r.accept != "" {
		text += " accepting " + r.accept
	}
	if r.user != "" {
		text += " as " + r.user
	}
	if r.onto != nil {
		text += fmt.Sprintf(" editing answer %d", r.onto.index)
	}
	if r.body != nil {
		text += fmt.Sprintf(" %s %.2000s", r.contentType, encode(r.body))
	}
	return text
}

// on renders the request in one side's own values.
func (r request) on(s *side) (*http.Request, error) {
	query := url.Values{}
	for key := range r.query {
		query.Set(key, s.aliases.resolve(r.query.Get(key)))
	}
	out, err := http.NewRequest(r.method, s.aliases.resolve(r.path)+"?"+query.Encode(), bytes.NewReader(r.bodyOn(s)))
	if err != nil {
		return nil, err
	}
	out.Header.Set("User-Agent", "conformance/v1")
	for name, value := range map[string]string{"Content-Type": r.contentType, "Accept": r.accept, "Impersonate-User": r.user} {
		if value != "" {
			out.Header.Set(name, value)
		}
	}
	return out, nil
}

func (r request) bodyOn(s *side) []byte {
	if r.body == nil {
		return nil
	}
	body := []byte(s.aliases.resolve(string(encode(r.body))))
	if r.onto != nil {
		body = must(jsonpatch.MergePatch(s.seen[r.onto.key][r.onto.index], body))
	}
	if r.contentType == asProtobuf {
		return toProtobuf(body)
	}
	return body
}

var protobufCodec = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

// toProtobuf leaves a body that fits no Go type as it is, which makes it a malformed request.
func toProtobuf(body []byte) []byte {
	typed, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil {
		return body
	}
	return must(runtime.Encode(protobufCodec, typed))
}

func (r reply) json() ([]byte, error) {
	if r.header.Get("Content-Type") != asProtobuf {
		return r.body, nil
	}
	typed, _, err := protobufCodec.Decode(r.body, nil, nil)
	if err != nil {
		return nil, err
	}
	return json.Marshal(typed)
}

// merged applies edits to a copy of base as JSON merge patches.
func merged(base object, edits ...object) object {
	document := encode(base)
	for _, edit := range edits {
		document = must(jsonpatch.MergePatch(document, encode(edit)))
	}
	return must(decode(document))
}

// nested wraps a value in objects, one for each key of the path.
func nested(value object, path ...string) object {
	for i := len(path) - 1; i >= 0; i-- {
		value = object{path[i]: value}
	}
	return value
}

// at returns the value at a path, or the zero value if there is none of that type.
func at[T any](value any, path ...string) T {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	typed, _ := value.(T)
	return typed
}

func encode(value any) []byte { return must(json.Marshal(value)) }

func decode(data []byte) (o object, err error) {
	if err = json.Unmarshal(data, &o); err != nil {
		err = fmt.Errorf("%w in %q", err, data)
	}
	return o, err
}

// must is for errors that only a bug in these tests can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
