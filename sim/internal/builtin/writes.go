package builtin

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// create gives obj away, and returns what was stored.
func create[T kinds.Object](a *Actor, resource *apiserver.Resource, obj T) (T, error) {
	stored, err := a.set.server.Create(a.writerOf(obj), resource, obj)
	typed, _ := stored.(T)
	return typed, err
}

// update stores a copy of obj that edit has changed. If the write is refused it returns obj.
func update[T kinds.Object](a *Actor, resource *apiserver.Resource, obj T, edit func(T)) (T, error) {
	return updateThrough(a, resource, "", obj, edit)
}

func updateStatus[T kinds.Object](a *Actor, resource *apiserver.Resource, obj T, edit func(T)) (T, error) {
	return updateThrough(a, resource, "status", obj, edit)
}

// replaceStatus is a cheaper updateStatus for an edit that only assigns to fields of the object and
// of its status: the copy shares its maps, slices and pointers with obj.
func replaceStatus[S any, T interface {
	*S
	kinds.Object
}](a *Actor, resource *apiserver.Resource, obj T, edit func(T)) (T, error) {
	edited := *obj
	edit(&edited)
	return store(a, resource, "status", obj, T(&edited))
}

func updateThrough[T kinds.Object](a *Actor, resource *apiserver.Resource, subresource string, obj T, edit func(T)) (T, error) {
	edited := obj.DeepCopyObject().(T)
	edit(edited)
	return store(a, resource, subresource, obj, edited)
}

func store[T kinds.Object](a *Actor, resource *apiserver.Resource, subresource string, obj, edited T) (T, error) {
	stored, err := a.set.server.Update(a.writerOf(obj), resource, subresource, edited)
	if err != nil {
		return obj, err
	}
	return stored.(T), nil
}

// delete deletes this very object, never a later one of its name. One that is gone is no error.
func (a *Actor) delete(resource *apiserver.Resource, obj kinds.Object, options metav1.DeleteOptions) error {
	options.Preconditions = metav1.NewUIDPreconditions(string(obj.GetUID()))
	err := a.set.server.Delete(a.writerOf(obj), resource, obj.GetNamespace(), obj.GetName(), options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func propagation(policy metav1.DeletionPropagation) metav1.DeleteOptions {
	return metav1.DeleteOptions{PropagationPolicy: &policy}
}

func addFinalizer[T kinds.Object](a *Actor, resource *apiserver.Resource, obj T, finalizer string) (T, error) {
	if hasFinalizer(obj, finalizer) {
		return obj, nil
	}
	return update(a, resource, obj, func(obj T) { obj.SetFinalizers(append(obj.GetFinalizers(), finalizer)) })
}

func removeFinalizer[T kinds.Object](a *Actor, resource *apiserver.Resource, obj T, finalizer string) (T, error) {
	if !hasFinalizer(obj, finalizer) {
		return obj, nil
	}
	return update(a, resource, obj, func(obj T) {
		obj.SetFinalizers(slices.DeleteFunc(obj.GetFinalizers(), func(f string) bool { return f == finalizer }))
	})
}

func hasFinalizer(obj kinds.Object, finalizer string) bool {
	return slices.Contains(obj.GetFinalizers(), finalizer)
}

func isTerminating(obj kinds.Object) bool { return obj.GetDeletionTimestamp() != nil }

// unlessNamespaceEnds drops the refusal of a create in a terminating namespace, which no retry can mend.
func unlessNamespaceEnds(err error) error {
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}

// now is the time as the API stores it, in whole seconds.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

// withEntry returns a copy of labels or annotations with one more entry.
func withEntry(set map[string]string, name, value string) map[string]string {
	extended := make(map[string]string, len(set)+1)
	maps.Copy(extended, set)
	extended[name] = value
	return extended
}
