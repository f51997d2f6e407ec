package state

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// Fields are an object's content as a JSON tree, without empty values.
type Fields = map[string]any

// bookkeeping lists the metadata that names an object or that the server keeps.
var bookkeeping = []string{
	"name", "namespace", "generateName", "uid", "resourceVersion", "generation", "creationTimestamp",
	"deletionGracePeriodSeconds", "managedFields",
}

// rolloutHistory lists the fields that depend on how a workload came to be as it is.
var rolloutHistory = []string{"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "collisionCount"}

// ordered lists the fields whose items mean something else in another order.
var ordered = []string{"args", "command"}

// meantEmpty lists the fields that mean one thing when they are empty, and another when they are absent.
var meantEmpty = []string{"emptyDir", "downwardAPI", "namespaceSelector", "podSelector"}

// Empty stands for the value of such a field in lasting fields.
const Empty = "{}"

// MaskedTime stands for every time in lasting fields.
const MaskedTime = "<time>"

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| ?[+-]\d\d:?\d\d)?`)

// Content returns what an object says, with its conditions keyed by type.
func Content(obj runtime.Object) Fields { return fieldsOf(obj, false) }

// Lasting is Content less what rightly differs between two runs.
func Lasting(obj runtime.Object) Fields { return fieldsOf(obj, true) }

func fieldsOf(obj runtime.Object, lasting bool) Fields {
	if obj == nil {
		return nil
	}
	all, err := runtime.DefaultUnstructuredConverter.ToUnstructured(withoutBookkeeping(obj))
	if err != nil {
		panic(fmt.Sprintf("a stored %T has no JSON form: %v", obj, err))
	}
	fields := Fields{}
	for key, value := range all {
		if key == "metadata" {
			value = without(value, bookkeeping...)
		}
		if value = normalize(key, value, lasting); value != nil && key != "apiVersion" && key != "kind" {
			fields[key] = value
		}
	}
	return fields
}

// withoutBookkeeping spares a typed object the dearest parts of its conversion.
func withoutBookkeeping(obj runtime.Object) runtime.Object {
	if _, untyped := obj.(runtime.Unstructured); untyped {
		return obj
	}
	whole, ok := obj.(codec.Object)
	if !ok {
		return obj
	}
	lean := codec.ShallowCopy(whole)
	lean.SetManagedFields(nil)
	lean.SetCreationTimestamp(metav1.Time{})
	if crd, ok := lean.(*apiextensionsv1.CustomResourceDefinition); ok {
		crd.Spec.Versions = withDigestedSchemas(crd.Spec.Versions)
	}
	return lean
}

// withDigestedSchemas is for an operator that writes its certificate into its CRDs, whose schemas are larger than all the rest of a state.
func withDigestedSchemas(versions []apiextensionsv1.CustomResourceDefinitionVersion) []apiextensionsv1.CustomResourceDefinitionVersion {
	versions = slices.Clone(versions)
	for i, version := range versions {
		const large = 16 << 10
		if version.Schema == nil {
			continue
		}
		if data, err := version.Schema.Marshal(); err == nil && len(data) > large {
			digest := fmt.Sprintf("a schema with the digest %.6x", sha256.Sum256(data))
			versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Description: digest}}
		}
	}
	return versions
}

func without(value any, keys ...string) Fields {
	kept := Fields{}
	fields, _ := value.(Fields)
	for key, field := range fields {
		if !slices.Contains(keys, key) {
			kept[key] = field
		}
	}
	return kept
}

// normalize returns a copy of the field's value, or nil if it does not count.
func normalize(key string, value any, lasting bool) any {
	if lasting && passing(key, value) {
		return nil
	}
	switch value := value.(type) {
	case Fields:
		if lasting && len(value) == 0 && slices.Contains(meantEmpty, key) {
			return Empty
		}
		return normalizeMap(value, lasting)
	case []any:
		return normalizeList(key, value, lasting)
	case string:
		if lasting && len(value) >= len("2006-01-02T15:04:05") && strings.Contains(value, ":") {
			return timestamp.ReplaceAllString(value, MaskedTime)
		}
	}
	return value
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// passing reports whether a field names one life or version of an object. A uid
// that is no UUID is something else, such as that of a user or a dashboard.
func passing(key string, value any) bool {
	if text, _ := value.(string); key == "uid" {
		return uuid.MatchString(text)
	}
	return key == "resourceVersion" || key == "generation" || strings.HasSuffix(key, "Generation") ||
		slices.Contains(rolloutHistory, key)
}

func normalizeMap(fields Fields, lasting bool) any {
	kept := make(Fields, len(fields))
	for key, value := range fields {
		if value = normalize(key, value, lasting); value != nil {
			kept[key] = value
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

func normalizeList(key string, items []any, lasting bool) any {
	if strings.HasSuffix(strings.ToLower(key), "conditions") {
		if byType, ok := keyedBy("type", items); ok {
			return normalizeMap(byType, lasting)
		}
	}
	if len(items) == 0 {
		return nil
	}
	kept := make([]any, len(items))
	for i, item := range items {
		kept[i] = normalize("", item, lasting)
	}
	if !lasting || slices.Contains(ordered, key) {
		return kept
	}
	// Lists are often built from a map or from a cache, neither of which has an order.
	if byName, ok := keyedBy("name", kept); ok && len(byName) == len(kept) {
		return byName
	}
	if names, ok := all[string](kept); ok {
		slices.Sort(names)
		for i, name := range names {
			kept[i] = name
		}
	}
	return kept
}

// keyedBy keys items by one of their fields, as "[Ready]". Of several with one key the last counts.
func keyedBy(field string, items []any) (Fields, bool) {
	keyed := Fields{}
	for _, item := range items {
		fields, _ := item.(Fields)
		key, ok := fields[field].(string)
		if !ok {
			return nil, false
		}
		keyed["["+key+"]"] = fields
		if len(fields) > 1 {
			keyed["["+key+"]"] = without(fields, field)
		}
	}
	return keyed, true
}
