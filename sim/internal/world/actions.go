package world

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// ActionOf returns a request as client-go's fakes would have recorded it.
func (w *World) ActionOf(q *apiserver.Request) clienttesting.Action {
	options := metav1.ListOptions{
		LabelSelector: q.Query.Get("labelSelector"), FieldSelector: q.Query.Get("fieldSelector"), ResourceVersion: q.Query.Get("resourceVersion"),
	}
	switch q.Verb {
	case "get":
		return clienttesting.NewGetSubresourceAction(q.GVR, q.Namespace, q.Subresource, q.Name)
	case "list":
		return clienttesting.NewListAction(q.GVR, q.GVR.GroupVersion().WithKind(w.kindOf(q.GVR).Kind), q.Namespace, options)
	case "watch":
		return clienttesting.NewWatchAction(q.GVR, q.Namespace, options)
	case "create":
		return clienttesting.NewCreateSubresourceAction(q.GVR, q.Name, q.Subresource, q.Namespace, w.ObjectIn(q))
	case "update":
		return clienttesting.NewUpdateSubresourceAction(q.GVR, q.Subresource, q.Namespace, w.ObjectIn(q))
	case "patch":
		patchType, _, _ := strings.Cut(q.ContentType, ";")
		return clienttesting.NewPatchSubresourceAction(q.GVR, q.Namespace, q.Name, types.PatchType(patchType), q.Body, q.Subresource)
	case "delete":
		return clienttesting.NewDeleteSubresourceAction(q.GVR, q.Subresource, q.Namespace, q.Name)
	default:
		return clienttesting.NewDeleteCollectionAction(q.GVR, q.Namespace, options)
	}
}

// ObjectIn returns a request's body, as its Go type if the scheme has one, or nil.
func (w *World) ObjectIn(q *apiserver.Request) runtime.Object {
	obj, err := w.Server.Decode(q)
	if err != nil {
		return nil
	}
	if untyped, ok := obj.(runtime.Unstructured); ok {
		typed, err := w.Scheme.New(obj.GetObjectKind().GroupVersionKind())
		if err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(untyped.UnstructuredContent(), typed) == nil {
			return typed
		}
	}
	return obj
}
