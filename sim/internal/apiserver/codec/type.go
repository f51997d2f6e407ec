package codec

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// A Type is one version of a kind, as far as decoding goes. Types are immutable.
type Type struct {
	GVK schema.GroupVersionKind
	// New returns an empty object with no TypeMeta.
	New func() Object
	// Prune is nil for a typed kind. For a custom one it drops the fields that the schema
	// does not know, and returns their paths.
	Prune func(obj Object) (unknown []string, err error)
	// Default fills in the defaults.
	Default func(obj Object)
}

// Custom says whether the objects are unstructured.
func (t *Type) Custom() bool { return t.Prune != nil }

// Empty returns an empty object that knows its kind.
func (t *Type) Empty() Object {
	obj := t.New()
	t.Stamp(obj)
	return obj
}

// Stamp sets an object's apiVersion and kind.
func (t *Type) Stamp(obj Object) {
	obj.GetObjectKind().SetGroupVersionKind(t.GVK)
}

// Decode reads the body of a create or an update. Strict lists its unknown and duplicate fields.
// The error is a StatusError.
func (t *Type) Decode(contentType string, body []byte) (obj Object, strict []error, err error) {
	switch media := MediaType(contentType); {
	case media == "" || media == runtime.ContentTypeJSON:
		obj, strict, err = t.unmarshalJSON(body)
	case media == runtime.ContentTypeYAML:
		obj, strict, err = t.unmarshalYAML(body)
	case media == runtime.ContentTypeProtobuf && !t.Custom():
		obj = t.New()
		err = UnmarshalProtobuf(body, obj)
	default:
		return nil, nil, UnsupportedMedia(t.mediaTypes())
	}
	if err == nil {
		strict, err = t.complete(obj, strict)
	}
	if err != nil {
		return nil, nil, t.undecodable(err)
	}
	return obj, strict, nil
}

// FromJSON is Decode for JSON that the server made, such as the result of a patch. Its error is plain.
func (t *Type) FromJSON(data []byte) (obj Object, strict []error, err error) {
	if obj, strict, err = t.unmarshalJSON(data); err == nil {
		strict, err = t.complete(obj, strict)
	}
	return obj, strict, err
}

// FromContent is FromJSON for decoded JSON, which it may keep and change.
func (t *Type) FromContent(content map[string]any) (obj Object, strict []error, err error) {
	if t.Custom() {
		obj = &unstructured.Unstructured{Object: content}
	} else {
		obj = t.New()
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(content, obj, true)
		if unknown, ok := runtime.AsStrictDecodingError(err); ok {
			strict, err = unknown.Errors(), nil
		}
	}
	if err == nil {
		strict, err = t.complete(obj, strict)
	}
	return obj, strict, err
}

func (t *Type) unmarshalJSON(data []byte) (Object, []error, error) {
	if !t.Custom() {
		obj := t.New()
		strict, err := kjson.UnmarshalStrict(data, obj)
		return obj, strict, err
	}
	content, strict, err := UnmarshalContent(data)
	return &unstructured.Unstructured{Object: content}, strict, err
}

func (t *Type) unmarshalYAML(data []byte) (Object, []error, error) {
	converted, err := yaml.YAMLToJSON(data)
	if err != nil {
		return nil, nil, err
	}
	obj, strict, err := t.unmarshalJSON(converted)
	if _, duplicate := yaml.YAMLToJSONStrict(data); duplicate != nil {
		strict = append([]error{duplicate}, strict...)
	}
	return obj, strict, err
}

// complete checks a decoded object's kind, and prunes and defaults it.
func (t *Type) complete(obj Object, strict []error) ([]error, error) {
	if err := t.checkKind(obj); err != nil {
		return nil, err
	}
	if t.Custom() {
		unknown, err := t.Prune(obj)
		if err != nil {
			return nil, err
		}
		for _, path := range unknown {
			strict = append(strict, fmt.Errorf(`unknown field "%s"`, path))
		}
	} else {
		t.Stamp(obj)
	}
	t.Default(obj)
	return strict, nil
}

// checkKind lets a typed object omit its kind. A custom object's wrong kind is left to validation.
func (t *Type) checkKind(obj Object) error {
	sent := obj.GetObjectKind().GroupVersionKind()
	switch {
	case t.Custom() && sent.Kind == "":
		return errors.New("Object 'Kind' is missing")
	case sent.GroupVersion() != t.GVK.GroupVersion() && (t.Custom() || sent.Version != ""):
		return fmt.Errorf("the API version in the data (%s) does not match the expected API version (%s)", sent.GroupVersion(), t.GVK.GroupVersion())
	case !t.Custom() && sent.Kind != "" && sent.Kind != t.GVK.Kind:
		return fmt.Errorf("the kind in the data is %s", sent.Kind)
	}
	return nil
}

func (t *Type) undecodable(err error) error {
	return apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %s: %v", t.GVK.Kind, t.GVK.Version, t.GVK.Kind, err))
}

// StrictError is the answer to unknown or duplicate fields under fieldValidation=Strict.
func (t *Type) StrictError(strict []error) error {
	return t.undecodable(runtime.NewStrictDecodingError(strict))
}

func (t *Type) mediaTypes() []string {
	if t.Custom() {
		return []string{runtime.ContentTypeJSON, runtime.ContentTypeYAML}
	}
	return []string{runtime.ContentTypeJSON, runtime.ContentTypeYAML, runtime.ContentTypeProtobuf}
}

// UnmarshalProtobuf decodes an enveloped message into obj, and gives it the envelope's kind.
func UnmarshalProtobuf(data []byte, obj runtime.Object) error {
	data, ok := bytes.CutPrefix(data, []byte(protobufMagic))
	if !ok {
		return errors.New("provided data does not appear to be a protobuf message")
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(data); err != nil {
		return err
	}
	if err := obj.(message).Unmarshal(envelope.Raw); err != nil {
		return err
	}
	obj.GetObjectKind().SetGroupVersionKind(envelope.GroupVersionKind())
	return nil
}

// MediaType strips the parameters from a Content-Type.
func MediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.TrimSpace(media)
}

// UnsupportedMedia is the 415 for a body in none of the accepted media types.
func UnsupportedMedia(accepted []string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusUnsupportedMediaType, Reason: metav1.StatusReasonUnsupportedMediaType,
		Message: "the body of the request was in an unknown format - accepted media types include: " + strings.Join(accepted, ", "),
	}}
}
