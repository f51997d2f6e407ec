// Package truth reads the true state of a simulated cluster as a
// controller-runtime client.Reader: no cache, no request, and no virtual time.
package truth

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A Reader returns copies of what a server has stored. A field selector may
// name any field, and a key with no namespace is in "default".
type Reader struct {
	Server *apiserver.Server
	Scheme *runtime.Scheme

	// An invariant reads the same objects after every write, so conversions are kept.
	mu    sync.Mutex
	views map[viewKey]view
}

type viewKey struct {
	uid types.UID
	as  reflect.Type
}

type view struct {
	of     kinds.Object
	object runtime.Object
}

// Get reads one object.
func (r *Reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	gvk, err := apiutil.GVKForObject(into, r.Scheme)
	if err != nil {
		return err
	}
	resource, err := r.resource(gvk)
	if err != nil {
		return err
	}
	stored, ok := r.Server.Get(resource, Namespace(resource, key.Namespace), key.Name)
	if !ok {
		return apierrors.NewNotFound(resource.GVR.GroupResource(), key.Name)
	}
	copied, err := r.copyOf(resource, stored, reflect.TypeOf(into), gvk, false)
	if err == nil {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(copied).Elem())
	}
	return err
}

// Namespace returns the one that an object of the resource is in, given the one that was written.
func Namespace(resource *apiserver.Resource, written string) string {
	switch {
	case !resource.Namespaced:
		return ""
	case written == "":
		return metav1.NamespaceDefault
	default:
		return written
	}
}

// List reads the objects of a kind, in order of their names. With client.UnsafeDisableDeepCopy, the copies are shallow.
func (r *Reader) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	gvk, err := apiutil.GVKForObject(into, r.Scheme)
	if err != nil {
		return err
	}
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	resource, err := r.resource(gvk)
	if err != nil {
		return err
	}
	var items []runtime.Object
	asked, itemType := (&client.ListOptions{}).ApplyOptions(options), itemTypeOf(into)
	for _, stored := range r.selected(resource, asked) {
		item, err := r.copyOf(resource, stored, itemType, gvk, ptr.Deref(asked.UnsafeDisableDeepCopy, false))
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	return meta.SetList(into, items)
}

func (r *Reader) resource(gvk schema.GroupVersionKind) (*apiserver.Resource, error) {
	resource, ok := r.Server.ResourceFor(gvk.GroupKind())
	if !ok {
		missing := &meta.NoKindMatchError{GroupKind: gvk.GroupKind(), SearchedVersions: []string{gvk.Version}}
		return nil, fmt.Errorf("%w%s", missing, r.Server.Suggest(gvk.Kind))
	}
	return resource, nil
}

func (r *Reader) selected(resource *apiserver.Resource, options *client.ListOptions) []kinds.Object {
	if !resource.Namespaced {
		options.Namespace = ""
	}
	var selected []kinds.Object
	for _, stored := range r.Server.List(resource, options.Namespace) {
		if (options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(stored.GetLabels()))) &&
			(options.FieldSelector == nil || hasFields(stored, options.FieldSelector)) {
			selected = append(selected, stored)
		}
	}
	if options.Limit > 0 {
		return selected[:min(int64(len(selected)), options.Limit)]
	}
	return selected
}

func hasFields(obj kinds.Object, selector fields.Selector) bool {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return false
	}
	set := fields.Set{}
	for _, term := range selector.Requirements() {
		if value, ok, _ := unstructured.NestedFieldNoCopy(content, strings.Split(strings.TrimPrefix(term.Field, "."), ".")...); ok {
			set[term.Field] = fmt.Sprint(value)
		}
	}
	return selector.Matches(set)
}

func itemTypeOf(list client.ObjectList) reflect.Type {
	field, _ := reflect.TypeOf(list).Elem().FieldByName("Items")
	item := field.Type.Elem()
	if item.Kind() == reflect.Pointer {
		return item
	}
	return reflect.PointerTo(item)
}

func (r *Reader) copyOf(resource *apiserver.Resource, stored kinds.Object, as reflect.Type, gvk schema.GroupVersionKind, shallow bool) (_ runtime.Object, err error) {
	if gvk.Version != resource.GVK.Version {
		if stored, err = r.Server.Convert(resource, stored, gvk.Version); err != nil {
			return nil, err
		}
	}
	view, err := r.viewOf(resource, stored, as)
	if err != nil {
		return nil, err
	}
	if object, ok := view.(codec.Object); ok && shallow {
		view = codec.ShallowCopy(object)
	} else {
		view = view.DeepCopyObject()
	}
	view.GetObjectKind().SetGroupVersionKind(gvk)
	return view, nil
}

// viewOf returns a stored object as another Go type. The result is shared.
func (r *Reader) viewOf(resource *apiserver.Resource, stored kinds.Object, as reflect.Type) (runtime.Object, error) {
	if reflect.TypeOf(stored) == as {
		return stored, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := viewKey{stored.GetUID(), as}
	if known := r.views[key]; known.of == stored {
		return known.object, nil
	}
	object := reflect.New(as.Elem()).Interface().(runtime.Object)
	if err := convert(r.Server.Document(resource, stored), object); err != nil {
		return nil, err
	}
	if r.views == nil {
		r.views = map[viewKey]view{}
	}
	r.views[key] = view{stored, object}
	return object, nil
}

func convert(stored *codec.Document, into runtime.Object) error {
	untyped, ok := into.(runtime.Unstructured)
	if !ok {
		return codec.UnmarshalObject(stored.JSON(), into)
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stored.Object)
	untyped.SetUnstructuredContent(content)
	return err
}
