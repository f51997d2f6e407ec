package shape

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/nearest"
)

type definition = apiextensionsv1.CustomResourceDefinition

var definitionKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// Kinds knows the built-in kinds, and the custom ones that it has learnt. The zero value is ready for use.
type Kinds struct {
	custom map[schema.GroupKind]func() []apiextensionsv1.CustomResourceDefinitionVersion
	// named holds the kind of each definition, by its name.
	named map[string]schema.GroupKind
}

// Learn adds or replaces the kind that an object defines, if it is a CustomResourceDefinition.
func (k *Kinds) Learn(obj runtime.Object) {
	switch obj := obj.(type) {
	case *definition:
		k.define(obj.Name, obj.Spec.Group, obj.Spec.Names.Kind, func() *definition { return obj })
	case *unstructured.Unstructured:
		if obj.GroupVersionKind() != definitionKind {
			return
		}
		group, _, _ := unstructured.NestedString(obj.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(obj.Object, "spec", "names", "kind")
		k.define(obj.GetName(), group, kind, func() *definition { // A large one is slow to convert, and most are never asked for.
			typed := new(definition)
			if runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed) != nil {
				return new(definition) // the cluster will refuse it
			}
			return typed
		})
	}
}

// Patched is told of each patch. One to the versions of a CustomResourceDefinition has its kind allow anything from then on.
func (k *Kinds) Patched(obj *unstructured.Unstructured, patch map[string]any) {
	if _, found, _ := unstructured.NestedFieldNoCopy(patch, "spec", "versions"); found && obj.GroupVersionKind() == definitionKind {
		delete(k.custom, k.named[obj.GetName()])
	}
}

func (k *Kinds) define(name, group, kind string, get func() *definition) {
	if k.custom == nil {
		k.custom, k.named = map[schema.GroupKind]func() []apiextensionsv1.CustomResourceDefinitionVersion{}, map[string]schema.GroupKind{}
	}
	k.named[name] = schema.GroupKind{Group: group, Kind: kind}
	k.custom[schema.GroupKind{Group: group, Kind: kind}] = sync.OnceValue(func() []apiextensionsv1.CustomResourceDefinitionVersion { return get().Spec.Versions })
}

// A Kind is the shape of whole objects.
type Kind struct {
	Shape
	// splitsStatus is set if status is written only through its subresource.
	splitsStatus bool
}

// Of returns the zero Kind, which allows anything, for a kind that is not known.
// It is an error that a known kind lacks the version.
func (k *Kinds) Of(gvk schema.GroupVersionKind) (Kind, error) {
	if versions := k.custom[gvk.GroupKind()]; versions != nil {
		return customKind(gvk, versions())
	}
	if gvk == definitionKind {
		return Kind{ofType(reflect.TypeFor[definition]()), true}, nil
	}
	var versions []string
	for _, version := range scheme.Scheme.VersionsForGroupKind(gvk.GroupKind()) {
		// Programs add their own types to client-go's scheme.
		switch t := scheme.Scheme.AllKnownTypes()[version.WithKind(gvk.Kind)]; {
		case t == nil || !strings.HasPrefix(t.PkgPath(), "k8s.io/api/"):
		case version.Version == gvk.Version:
			return Kind{ofType(t), fieldsOf(t)["status"] != nil}, nil
		default:
			versions = append(versions, version.Version)
		}
	}
	return Kind{}, unknownVersion(gvk, versions)
}

func customKind(gvk schema.GroupVersionKind, versions []apiextensionsv1.CustomResourceDefinitionVersion) (Kind, error) {
	var names []string
	for _, version := range versions {
		if version.Name != gvk.Version {
			names = append(names, version.Name)
		} else if version.Schema != nil {
			root := ofSchema(version.Schema.OpenAPIV3Schema)
			root.resource = true
			return Kind{root, version.Subresources != nil && version.Subresources.Status != nil}, nil
		} else {
			return Kind{}, nil
		}
	}
	return Kind{}, unknownVersion(gvk, names)
}

func unknownVersion(gvk schema.GroupVersionKind, known []string) error {
	if len(known) == 0 {
		return nil
	}
	slices.Sort(known)
	return fmt.Errorf("apiVersion: %w", nearest.Unknown("version", gvk.Version, known))
}

// Check holds an object against its kind.
func (k *Kinds) Check(obj *unstructured.Unstructured, use Use) error {
	kind, err := k.Of(obj.GroupVersionKind())
	if err != nil {
		return err
	}
	return cmp.Or(checkSecretKeys(obj.GroupVersionKind(), obj.Object), kind.Check(obj.Object, use))
}

// checkSecretKeys does not quote a bad key, as the cluster would: with no space after its colon, it holds the value too.
func checkSecretKeys(gvk schema.GroupVersionKind, fields map[string]any) error {
	if gvk != corev1.SchemeGroupVersion.WithKind("Secret") {
		return nil
	}
	for _, name := range []string{"data", "stringData"} {
		values, _ := fields[name].(map[string]any)
		for key := range values {
			if len(validation.IsConfigMapKey(key)) > 0 {
				return fmt.Errorf(`%s: a key may hold only letters, digits, "-", "_" and "."; look for a colon with no space after it`, name)
			}
		}
	}
	return nil
}

// CheckPatch holds a merge patch to an object, or to its status, against its kind. It refuses one that
// can have no effect. If only a part can have none, it says so in a note.
func (k *Kinds) CheckPatch(gvk schema.GroupVersionKind, patch map[string]any, toStatus bool) (note string, err error) {
	kind, err := k.Of(gvk)
	if err == nil {
		err = cmp.Or(checkSecretKeys(gvk, patch), kind.Check(patch, Use{}))
	}
	if err != nil || !kind.splitsStatus {
		return "", err
	}
	status, hasStatus := patch["status"]
	hasRest := len(patch) > 1 || len(patch) == 1 && !hasStatus
	switch {
	case toStatus && kind.goType != nil && patch["metadata"] != nil:
		// The status of most built-in kinds takes labels and annotations too.
	case toStatus && !hasStatus:
		return "", errors.New("a patch to the subresource status changes only status, and this one has none")
	case toStatus && hasRest:
		return "a patch to the subresource status changes only status, so its other fields have no effect", nil
	case !toStatus && hasStatus && !hasRest:
		return "", errors.New("the cluster ignores status here; " + statusFix)
	case !toStatus && !IsZero(status):
		return "the cluster ignores the status in this patch; " + statusFix, nil
	}
	return "", nil
}

const statusFix = `in a scenario file add "subresource: status", and in Go use the client's Status() in sim.Do`
