package codec

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

func byUpdate(manager string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate}
}

func TestSameMetadataPassesOverOnlyWhatTheServerKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(Object)
		same bool
	}{
		"nothing":        {func(Object) {}, true},
		"generation":     {func(o Object) { o.SetGeneration(2) }, true},
		"managed fields": {func(o Object) { o.SetManagedFields([]metav1.ManagedFieldsEntry{byUpdate("b")}) }, true},
		"a label":        {func(o Object) { o.SetLabels(map[string]string{"app": "b"}) }, false},
		"no labels":      {func(o Object) { o.SetLabels(nil) }, false},
		"a finalizer":    {func(o Object) { o.SetFinalizers([]string{"a/b"}) }, false},
		"another name":   {func(o Object) { o.SetName("b") }, false},
		"another UID":    {func(o Object) { o.SetUID("b") }, false},
		"a deletion":     {func(o Object) { o.SetDeletionTimestamp(ptr.To(metav1.Now())) }, false},
		"one for another": {func(o Object) {
			o.SetAnnotations(o.GetLabels())
			o.SetLabels(nil)
		}, false},
	} {
		for _, old := range []Object{&corev1.ConfigMap{}, &unstructured.Unstructured{}} {
			old.SetLabels(map[string]string{"app": "a"})
			old.SetGeneration(1)
			old.SetManagedFields([]metav1.ManagedFieldsEntry{byUpdate("a")})
			old.SetResourceVersion("1")
			obj := DeepCopy(old)
			if c.edit(obj); SameMetadata(obj, old) != c.same {
				t.Errorf("%s of a %T: the metadata is the same: %t, want %t", name, old, !c.same, c.same)
			}
			if errs := apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, nil); c.same && len(errs) > 0 {
				t.Errorf("%s of a %T is passed over, but the library refuses it: %v", name, old, errs)
			}
		}
	}
}
