package shape

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/reconsim/reconsim/internal/nearest"
)

// A Use is what is done with the fields that a user wrote.
type Use struct {
	// Matched is set if they are compared with stored objects, which only hold values that the schema allows.
	// Otherwise they are sent, and the cluster judges their values itself, after any webhook.
	Matched bool
	// FromStruct is set if they come from a Go struct, which writes zeros for fields that the user left out.
	FromStruct bool
}

// Check says which field, the first by name, has no place in the shape.
func (s Shape) Check(fields map[string]any, use Use) error { return s.check("", fields, use) }

func (s Shape) check(path string, value any, use Use) error {
	if value == nil || use.FromStruct && IsZero(value) {
		return nil
	}
	err := s.checkType(value)
	if err == nil && use.Matched && !IsZero(value) { // a zero also matches a field that is absent
		err = errors.Join(s.checkChoice(value), s.checkBounds(value))
	}
	if err != nil {
		return at(path, err)
	}
	switch value := value.(type) {
	case map[string]any:
		return s.checkFields(path, value, use)
	case []any:
		for i := 0; i < len(value) && err == nil && s.IsList(); i++ {
			err = s.Item().check(fmt.Sprintf("%s[%d]", path, i), value[i], use)
		}
	}
	return err
}

func (s Shape) checkFields(path string, fields map[string]any, use Use) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, err := s.Field(name)
		// Go's structs, and so kubectl's dry runs, write an empty status for any kind.
		if unwritten := use.FromStruct || path == "" && name == "status"; err != nil && (!unwritten || !IsZero(fields[name])) {
			return at(path, err)
		}
		if err := field.check(strings.TrimPrefix(path+"."+name, "."), fields[name], use); err != nil {
			return err
		}
	}
	return nil
}

// Prune removes the fields that have no place in the shape, as the server would, and returns their paths.
func (s Shape) Prune(value any) (paths []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			field, err := s.Field(name)
			if err != nil {
				delete(value, name)
				paths = append(paths, name)
			}
			for _, below := range field.Prune(value[name]) {
				paths = append(paths, name+"."+below)
			}
		}
	case []any:
		for _, item := range value {
			paths = append(paths, s.Item().Prune(item)...)
		}
	}
	return paths
}

func at(path string, err error) error {
	if path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// IsZero reports whether a value holds nothing but nulls, zeros and empty text.
func IsZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(field any) bool { return !IsZero(field) })
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// CanEqual says why no value of the shape equals a scalar.
func (s Shape) CanEqual(value any) error {
	if err := s.checkType(value); err != nil || IsZero(value) {
		return err
	}
	return s.checkChoice(value)
}

var typeNames = map[string]string{
	object: "a map", array: "a list", text: "text", integer: "a whole number", number: "a number", boolean: "true or false", encoded: "text in base64",
}

func typeOf(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return object
	case []any:
		return array
	case bool:
		return boolean
	case int64:
		return integer
	case float64:
		if value == math.Trunc(value) {
			return integer
		}
		return number
	}
	return text
}

func (s Shape) checkType(value any) error {
	want, got := s.jsonType(), typeOf(value)
	switch {
	case s.decodesItself():
		return s.checkDecodes(value)
	case s.schema != nil && s.schema.XIntOrString && got != integer && got != text:
		return fmt.Errorf("it must be a whole number or text, not %s", typeNames[got])
	case want == "" || want == got || want == number && got == integer:
		return nil
	case want == encoded && got == text:
		if _, err := base64.StdEncoding.DecodeString(fmt.Sprint(value)); err != nil {
			return errors.New("it must be in base64; a Secret takes plain text under stringData")
		}
		return nil
	case want == text && got != object && got != array:
		return fmt.Errorf("it must be text, not %s; quote it", typeNames[got])
	}
	return fmt.Errorf("it must be %s, not %s", typeNames[want], typeNames[got])
}

// forms describe the Go types that decode themselves. Others of them take nearly anything.
var forms = map[reflect.Type]string{
	reflect.TypeFor[resource.Quantity]():  "a quantity such as 500m or 1Gi",
	reflect.TypeFor[intstr.IntOrString](): "a whole number or text",
	reflect.TypeFor[metav1.Time]():        "a time such as 2026-01-02T15:04:05Z",
}

func (s Shape) checkDecodes(value any) error {
	form, known := forms[s.goType]
	if !known || value == "" {
		return nil
	}
	if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, reflect.New(s.goType).Interface()) != nil {
		return fmt.Errorf("it must be %s", form)
	}
	return nil
}

// choices are the values of those built-in enumerations that expectations often name, and that new versions do not add to.
var choices = map[reflect.Type][]string{
	reflect.TypeFor[metav1.ConditionStatus]():            {"True", "False", "Unknown"},
	reflect.TypeFor[corev1.ConditionStatus]():            {"True", "False", "Unknown"},
	reflect.TypeFor[corev1.PodPhase]():                   {"Pending", "Running", "Succeeded", "Failed", "Unknown"},
	reflect.TypeFor[corev1.NamespacePhase]():             {"Active", "Terminating"},
	reflect.TypeFor[corev1.PersistentVolumeClaimPhase](): {"Pending", "Bound", "Lost"},
	reflect.TypeFor[corev1.PersistentVolumePhase]():      {"Pending", "Available", "Bound", "Released", "Failed"},
	reflect.TypeFor[corev1.ServiceType]():                {"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"},
	reflect.TypeFor[corev1.Protocol]():                   {"TCP", "UDP", "SCTP"},
	reflect.TypeFor[corev1.PullPolicy]():                 {"Always", "Never", "IfNotPresent"},
	reflect.TypeFor[corev1.PodQOSClass]():                {"Guaranteed", "Burstable", "BestEffort"},
	reflect.TypeFor[corev1.PersistentVolumeAccessMode](): {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"},
	reflect.TypeFor[appsv1.DeploymentStrategyType]():     {"RollingUpdate", "Recreate"},
	reflect.TypeFor[appsv1.PodManagementPolicyType]():    {"OrderedReady", "Parallel"},
	reflect.TypeFor[batchv1.ConcurrencyPolicy]():         {"Allow", "Forbid", "Replace"},
	reflect.TypeFor[corev1.RestartPolicy]():              {"Always", "OnFailure", "Never"},
}

func (s Shape) checkChoice(value any) error {
	valid := choices[s.goType]
	if s.schema != nil {
		for _, choice := range s.schema.Enum {
			var decoded any
			_ = json.Unmarshal(choice.Raw, &decoded) // it was read as JSON
			valid = append(valid, spell(decoded))
		}
	}
	if got := typeOf(value); len(valid) == 0 || got == object || got == array {
		return nil
	}
	return nearest.Check("value", spell(value), valid)
}

// spell writes a whole number the same whether it is an int64 or a float64.
func spell(value any) string {
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	return fmt.Sprint(value)
}
