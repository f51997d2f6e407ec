package crd

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var verbs = []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"}

// A Version is one version of a custom kind.
type Version struct {
	Kind   *kinds.Kind
	Type   *codec.Type
	Served bool
	// Warning is what every request to a deprecated version is told.
	Warning string
	// ReplicasPath leads to the field behind the scale subresource, if there is one.
	ReplicasPath []string

	spec      *apiextensionsv1.CustomResourceDefinitionVersion
	hasStatus bool
	scale     *apiextensionsv1.CustomResourceSubresourceScale
	structure func() *structure
	validator func() *validator
}

func newVersion(spec *apiextensionsv1.CustomResourceDefinitionSpec, version *apiextensionsv1.CustomResourceDefinitionVersion) *Version {
	v := &Version{Served: version.Served, spec: version}
	if version.Subresources != nil {
		v.hasStatus, v.scale = version.Subresources.Status != nil, version.Subresources.Scale
	}
	v.structure = sync.OnceValue(func() *structure { return newStructure(version.Schema) })
	v.validator = sync.OnceValue(func() *validator { return newValidator(v.structure()) })
	v.Kind = v.newKind(spec)
	v.Type = &codec.Type{GVK: v.Kind.GVK, New: v.Kind.New, Default: v.Kind.Default, Prune: v.prune}
	v.Warning = v.deprecation()
	v.addSubresources()
	v.addColumns()
	return v
}

func (v *Version) newKind(spec *apiextensionsv1.CustomResourceDefinitionSpec) *kinds.Kind {
	k := &kinds.Kind{
		GVK:      schema.GroupVersionKind{Group: spec.Group, Version: v.spec.Name, Kind: spec.Names.Kind},
		Resource: spec.Names.Plural, Singular: spec.Names.Singular, ShortNames: spec.Names.ShortNames, Categories: spec.Names.Categories,
		Verbs: verbs, Namespaced: spec.Scope == apiextensionsv1.NamespaceScoped,
		New:     func() kinds.Object { return &unstructured.Unstructured{Object: map[string]any{}} },
		Default: v.fillDefaults, PrepareCreate: v.prepareCreate, ValidName: apivalidation.NameIsDNSSubdomain, Validate: v.validateCreate,
		Update: kinds.Rules{Prepare: v.prepareUpdate, Validate: v.validateUpdate},
	}
	if len(v.spec.SelectableFields) > 0 {
		k.Fields = v.selectableFields
	}
	return k
}

func (v *Version) addSubresources() {
	if v.hasStatus {
		v.Kind.Update.ResetFields = fieldpath.NewSet(fieldpath.MakePathOrDie("status"))
		v.Kind.Subresources = []kinds.Rules{{
			Subresource: "status", Prepare: prepareStatus, Validate: v.validateStatus,
			ResetFields: fieldpath.NewSet(fieldpath.MakePathOrDie("spec")),
		}}
	}
	if v.scale != nil {
		v.ReplicasPath = splitPath(v.scale.SpecReplicasPath)
		v.Kind.Scale = &kinds.Scale{Get: v.getScale, Set: v.setScale}
	}
}

func (v *Version) deprecation() string {
	switch {
	case !v.spec.Deprecated:
		return ""
	case v.spec.DeprecationWarning != nil:
		return *v.spec.DeprecationWarning
	}
	return fmt.Sprintf("%s %s is deprecated", v.Kind.GVK.GroupVersion(), v.Kind.GVK.Kind)
}

// AddModel adds the version's schema to the models, and returns its name.
func (v *Version) AddModel(models openapi.Models) string {
	return models.AddCustom(v.Kind.GVK, v.structure().ToKubeOpenAPI())
}

func (v *Version) prepareCreate(obj kinds.Object) {
	if v.hasStatus {
		delete(content(obj), "status")
	}
	obj.SetGeneration(1)
}

func (v *Version) prepareUpdate(obj, old kinds.Object) {
	if v.hasStatus {
		copyField(content(obj), content(old), "status")
	}
	if !equalButForMetadata(content(obj), content(old)) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
}

// prepareStatus takes everything from old but the status and the managedFields.
func prepareStatus(obj, old kinds.Object) {
	sent, kept := content(obj), content(codec.ShallowCopy(old))
	copyField(kept, sent, "status")
	copyField(metadata(kept), metadata(sent), "managedFields")
	obj.(*unstructured.Unstructured).Object = kept
}

func equalButForMetadata(a, b map[string]any) bool {
	a = maps.Clone(a)
	copyField(a, b, "metadata")
	return codec.EqualJSON(a, b)
}

func (v *Version) selectableFields(obj kinds.Object) fields.Set {
	set := make(fields.Set, len(v.spec.SelectableFields))
	for _, selectable := range v.spec.SelectableFields {
		text := ""
		if value, _, _ := unstructured.NestedFieldNoCopy(content(obj), splitPath(selectable.JSONPath)...); value != nil {
			text = fmt.Sprint(value)
		}
		set[strings.TrimPrefix(selectable.JSONPath, ".")] = text
	}
	return set
}

func content(obj kinds.Object) map[string]any {
	return obj.(*unstructured.Unstructured).Object
}

func metadata(content map[string]any) map[string]any {
	m, _ := content["metadata"].(map[string]any)
	return m
}

// copyField makes to agree with from on one field, be it there or not.
func copyField(to, from map[string]any, name string) {
	if value, ok := from[name]; ok {
		to[name] = value
	} else {
		delete(to, name)
	}
}

func splitPath(dotted string) []string {
	return strings.Split(strings.TrimPrefix(dotted, "."), ".")
}
