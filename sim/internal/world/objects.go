package world

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// RefOf names an object of a resource.
func RefOf(resource *apiserver.Resource, namespace, name string) trace.Ref {
	return trace.Ref{Group: resource.GVK.Group, Kind: resource.GVK.Kind, Namespace: namespace, Name: name}
}

// ResourceOf returns the resource that serves an object's kind.
func (w *World) ResourceOf(object trace.Ref) (*apiserver.Resource, bool) {
	return w.Server.ResourceFor(schema.GroupKind{Group: object.Group, Kind: object.Kind})
}

// kindOf names the kind that a resource serves.
func (w *World) kindOf(served schema.GroupVersionResource) trace.Ref {
	if gvk, ok := w.Server.KindFor(served); ok {
		return trace.Ref{Group: gvk.Group, Kind: gvk.Kind}
	}
	return trace.Ref{Group: served.Group, Kind: served.Resource}
}

// Exists reports whether an object is there. With no group, any may have the kind.
func (w *World) Exists(object trace.Ref) bool {
	return slices.ContainsFunc(w.Server.Resources(), func(r *apiserver.Resource) bool {
		if object.Group != "" && object.Group != r.GVK.Group || object.Kind != "" && !strings.EqualFold(object.Kind, r.GVK.Kind) {
			return false
		}
		_, exists := w.Server.Get(r, truth.Namespace(r, object.Namespace), object.Name)
		return exists
	})
}

// NewRequest returns a request about one object, with body as its JSON.
func NewRequest[T any](verb string, served schema.GroupVersionResource, object trace.Ref, contentType string, body T) *apiserver.Request {
	data, err := utiljson.Marshal(body)
	if err != nil {
		panic("the body of a " + verb + " of " + object.String() + " has no JSON form: " + err.Error())
	}
	return &apiserver.Request{
		Verb: verb, GVR: served, Namespace: object.Namespace, Name: object.Name, Query: map[string][]string{},
		ContentType: contentType, Accept: runtime.ContentTypeJSON, Body: data,
	}
}
