package crd

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/utils/lru"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// Kind holds the rules of CustomResourceDefinitions themselves.
var Kind = &kinds.Kind{
	GVK:      apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	Resource: "customresourcedefinitions", Singular: "customresourcedefinition",
	ShortNames: []string{"crd", "crds"}, Categories: []string{"api-extensions"},
	Verbs:         []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	New:           func() kinds.Object { return &CRD{} },
	Default:       func(obj kinds.Object) { fillDefaults(obj.(*CRD)) },
	PrepareCreate: func(obj kinds.Object) { prepareNew(obj.(*CRD)) },
	ValidName:     apivalidation.NameIsDNSSubdomain,
	Validate:      func(obj kinds.Object) field.ErrorList { return validateNew(obj.(*CRD)) },
	Update: kinds.Rules{
		Prepare:     func(obj, old kinds.Object) { prepareChanged(obj.(*CRD), old.(*CRD)) },
		Validate:    func(obj, old kinds.Object) field.ErrorList { return validateChanged(obj.(*CRD), old.(*CRD)) },
		ResetFields: fieldpath.NewSet(fieldpath.MakePathOrDie("status")),
	},
	Subresources: []kinds.Rules{{
		Subresource: "status",
		Prepare: func(obj, old kinds.Object) {
			obj.(*CRD).Spec = old.(*CRD).Spec
			metav1.ResetObjectMetaForStatus(obj, old)
		},
		Validate: func(obj, _ kinds.Object) field.ErrorList {
			status := &CRD{Status: obj.(*CRD).Status}
			return validation.ValidateCustomResourceDefinitionStatus(&internal(status).Status, field.NewPath("status"))
		},
		ResetFields: fieldpath.NewSet(fieldpath.MakePathOrDie("metadata"), fieldpath.MakePathOrDie("spec")),
	}},
	Deletion: kinds.Deletion{Begin: func(obj kinds.Object) { beginDeletion(obj.(*CRD)) }},
	Columns:  []metav1.TableColumnDefinition{{Name: "Name", Type: "string", Format: "name"}, {Name: "Created At", Type: "date"}},
	Row: func(obj kinds.Object) []any {
		return []any{obj.GetName(), obj.GetCreationTimestamp().UTC().Format(time.RFC3339)}
	},
}

func fillDefaults(c *CRD) {
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(c)
	shareSchemas(c)
}

func prepareNew(c *CRD) {
	c.Status, c.Generation = apiextensionsv1.CustomResourceDefinitionStatus{}, 1
	noteStorageVersion(c)
}

func prepareChanged(c, old *CRD) {
	c.Status = old.Status
	if digest(outline(c.Spec)) != digest(outline(old.Spec)) {
		c.Generation = old.Generation + 1
	}
	noteStorageVersion(c)
}

func noteStorageVersion(c *CRD) {
	if version, err := apihelpers.GetCRDStorageVersion(c); err == nil && !apihelpers.IsStoredVersion(c, version) {
		c.Status.StoredVersions = append(slices.Clip(c.Status.StoredVersions), version)
	}
}

// valid remembers the CRDs that passed, since compiling their rules takes long and an operator
// that installs its own CRDs sends the same ones in every run.
var valid = lru.New(remembered)

func validateNew(c *CRD) field.ErrorList {
	return once(c, &CRD{}, func() field.ErrorList {
		return validation.ValidateCustomResourceDefinition(context.Background(), internal(c))
	})
}

func validateChanged(c, old *CRD) field.ErrorList {
	return once(c, old, func() field.ErrorList {
		return validation.ValidateCustomResourceDefinitionUpdate(context.Background(), internal(c), internal(old))
	})
}

func once(c, old *CRD, validate func() field.ErrorList) field.ErrorList {
	key := [...][sha256.Size]byte{digest(essence(c)), digest(essence(old))}
	if _, ok := valid.Get(key); ok {
		return nil
	}
	errs := validate()
	if len(errs) == 0 {
		valid.Add(key, nil)
	}
	return errs
}

// essence leaves out what differs from cluster to cluster and has no bearing on validity.
func essence(c *CRD) *CRD {
	e := &CRD{ObjectMeta: metav1.ObjectMeta{Name: c.Name, Annotations: c.Annotations}, Spec: *outline(c.Spec), Status: c.Status}
	if conversion := c.Spec.Conversion; conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil {
		e.Spec.Conversion = conversion.DeepCopy()
		if bundle := &e.Spec.Conversion.Webhook.ClientConfig.CABundle; len(*bundle) > 0 && len(webhook.ValidateCABundle(nil, *bundle)) == 0 {
			*bundle = []byte("any valid one")
		}
	}
	e.Status.Conditions = nil
	if Established(c) {
		e.Status.Conditions = []condition{{Type: apiextensionsv1.Established}}
	}
	return e
}

// internal converts a copy, because the conversion shares memory with its input and then edits it.
func internal(c *CRD) *apiextensions.CustomResourceDefinition {
	out := &apiextensions.CustomResourceDefinition{}
	must(apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(c.DeepCopy(), out, nil))
	return out
}
