package apiserver

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// read returns a stored object as an endpoint serves it. A custom object that was stored under
// an earlier schema is pruned and defaulted by the current one.
func (s *Server) read(stored *entry, at *endpoint) (*codec.Document, error) {
	if stored.typ == at.typ {
		return &stored.Document, nil
	}
	if known := stored.conversion(at.typ); known != nil {
		return known, nil
	}
	obj := stored.Object
	if from := at.family.at(stored.typ.GVK.GroupVersion()); from != nil && from.typ != stored.typ {
		obj = conform(codec.DeepCopy(obj), from.typ)
	}
	obj, err := s.convert(obj, at)
	if err != nil {
		return nil, err
	}
	d := &codec.Document{Object: obj}
	stored.remember(at.typ, d)
	return d, nil
}

// conform prunes and defaults a custom object whose metadata is known to be well-formed.
func conform(obj kinds.Object, typ *codec.Type) kinds.Object {
	_, _ = typ.Prune(obj)
	typ.Default(obj)
	return obj
}

// toStorage returns what is stored for an object of the call's version, as it will be read back.
func (c *call) toStorage(obj kinds.Object) (kinds.Object, error) {
	storage := c.family.storage
	if c.endpoint == storage {
		return obj, nil
	}
	obj, err := c.server.convert(obj, storage)
	if err == nil && storage.custom != nil {
		storage.typ.Default(obj)
	}
	return obj, err
}

// convert returns an object of any version of a family in the endpoint's. It leaves obj unchanged.
func (s *Server) convert(obj kinds.Object, to *endpoint) (kinds.Object, error) {
	from := obj.GetObjectKind().GroupVersionKind().GroupVersion()
	switch {
	case from == to.kind.GVK.GroupVersion():
		return obj, nil
	case to.custom != nil:
		return s.convertCustom(obj.(*unstructured.Unstructured), to)
	}
	return convertBuiltin(obj, to.family.at(from), to)
}

func convertBuiltin(obj kinds.Object, from, to *endpoint) (kinds.Object, error) {
	if from == nil {
		return nil, fmt.Errorf("%v is not a version of %v", obj.GetObjectKind().GroupVersionKind(), to.family.name)
	}
	if content, ok := obj.(*unstructured.Unstructured); ok {
		obj = from.typ.New()
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(content.Object, obj); err != nil {
			return nil, err
		}
	}
	if view := from.kind.View; view != nil {
		obj = view.ToStorage(obj)
	}
	if view := to.kind.View; view != nil {
		obj = view.FromStorage(obj)
	}
	to.typ.Stamp(obj)
	return obj, nil
}

func (s *Server) convertCustom(obj *unstructured.Unstructured, to *endpoint) (kinds.Object, error) {
	converted := obj.DeepCopy()
	if hook := to.family.definition.Webhook; hook != nil {
		var err error
		if converted, err = webhook.Convert(s.caller, hook, converted, to.kind.GVK.GroupVersion()); err != nil {
			return nil, err
		}
	}
	to.typ.Stamp(converted)
	_, err := to.typ.Prune(converted)
	return converted, err
}

// converter serves managedFields whose entries were made through other versions.
func (c *call) converter() ownership.Converter {
	if len(c.family.versions) == 1 {
		return nil
	}
	return func(obj kinds.Object, version schema.GroupVersion) (kinds.Object, error) {
		to := c.family.at(version)
		if to == nil {
			return nil, runtime.NewNotRegisteredErrForKind("", version.WithKind(c.kind.GVK.Kind))
		}
		return c.server.convert(obj, to)
	}
}
