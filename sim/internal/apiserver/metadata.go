package apiserver

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var metadataPath = field.NewPath("metadata")

func (c *call) validateNewMetadata(obj kinds.Object) field.ErrorList {
	c.warnOfFinalizers(obj.GetFinalizers(), nil)
	return apivalidation.ValidateObjectMetaAccessor(obj, c.kind.Namespaced, c.kind.ValidName, metadataPath)
}

func (c *call) validateChangedMetadata(obj, old kinds.Object) field.ErrorList {
	if codec.SameMetadata(obj, old) {
		return metavalidation.ValidateManagedFields(ownership.Headers(obj), metadataPath.Child("managedFields"))
	}
	errs := apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, metadataPath)
	if finalizers, before := obj.GetFinalizers(), old.GetFinalizers(); !slices.Equal(finalizers, before) {
		c.warnOfFinalizers(finalizers, before)
		errs = append(errs, apivalidation.ValidateFinalizers(finalizers, metadataPath.Child("finalizers"))...)
	}
	return errs
}

// warnOfFinalizers warns of new finalizers with no domain on a custom object.
// Whether a built-in kind refuses them is among its own rules.
func (c *call) warnOfFinalizers(finalizers, before []string) {
	if c.custom == nil {
		return
	}
	standard := []string{metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents, "kubernetes"}
	for _, name := range finalizers {
		if !strings.Contains(name, "/") && !slices.Contains(standard, name) && !slices.Contains(before, name) {
			c.warn(fmt.Sprintf("metadata.finalizers: %q: prefer a domain-qualified finalizer name to avoid accidental conflicts with other finalizer writers", name))
		}
	}
}

// maxInvalid is the most errors that a 422 lists. The library joins them in quadratic time.
const maxInvalid = 200

// invalid is the 422 for the errors, if any. The libraries find them in map order, so it sorts them.
func (c *call) invalid(errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	texts := make(map[*field.Error]string, len(errs))
	for _, err := range errs {
		texts[err] = err.Error()
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(texts[a], texts[b]) })
	return apierrors.NewInvalid(c.family.storage.kind.GVK.GroupKind(), c.name, errs[:min(len(errs), maxInvalid)])
}

func (c *call) dropDuplicateOwners(obj kinds.Object) {
	owners := obj.GetOwnerReferences()
	if len(owners) < 2 {
		return
	}
	var kept []metav1.OwnerReference
	var dropped []string
	seen := map[types.UID]bool{}
	for _, owner := range owners {
		if seen[owner.UID] && slices.ContainsFunc(kept, func(o metav1.OwnerReference) bool { return reflect.DeepEqual(o, owner) }) {
			dropped = append(dropped, string(owner.UID))
		} else {
			kept, seen[owner.UID] = append(kept, owner), true
		}
	}
	if dropped != nil {
		c.warn(".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: " + strings.Join(dropped, ", "))
		obj.SetOwnerReferences(kept)
	}
}

// keepSystemFields restores what no update can change or drop.
func keepSystemFields(obj, old kinds.Object) {
	if obj.GetUID() == "" {
		obj.SetUID(old.GetUID())
	}
	obj.SetCreationTimestamp(old.GetCreationTimestamp())
	obj.SetSelfLink("")
	if deleted := old.GetDeletionTimestamp(); deleted != nil {
		obj.SetDeletionTimestamp(deleted)
	}
	if obj.GetDeletionGracePeriodSeconds() == nil {
		obj.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
}
