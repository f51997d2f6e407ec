package apiserver

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// The methods of this file serve callers in the same process, with no encoding. Writes go through
// the same admission, validation and managedFields as requests do, and fail with StatusErrors.
// Objects are in the storage version. Those that are returned are immutable.

// Get returns the stored object.
func (s *Server) Get(r *Resource, namespace, name string) (kinds.Object, bool) {
	return s.object(r.GVR.GroupResource(), namespace, name)
}

// List returns the stored objects of a namespace, or of all for "", sorted by namespace and name.
func (s *Server) List(r *Resource, namespace string) []kinds.Object {
	return s.objects(r.GVR.GroupResource(), namespace)
}

// Document returns an object with the encodings that have been made of it, if it is the stored one.
func (s *Server) Document(r *Resource, obj kinds.Object) *codec.Document {
	if e := s.entry(r.GVR.GroupResource(), keyOf(obj)); e != nil && e.Object == obj {
		return &e.Document
	}
	return &codec.Document{Object: obj}
}

// Convert returns a stored object in another version, which is "v1" or, for another group, "group/v1".
func (s *Server) Convert(r *Resource, obj kinds.Object, version string) (kinds.Object, error) {
	c, err := s.direct(Writer{}, r, "get", "", "")
	if err != nil {
		return nil, err
	}
	wanted, err := schema.ParseGroupVersion(version)
	if wanted.Group == "" {
		wanted.Group = r.GVK.Group
	}
	to := c.family.at(wanted)
	if err != nil || to == nil {
		return nil, fmt.Errorf("%s has no version %q", c.family.name, version)
	}
	return s.convert(obj, to)
}

// Create takes obj, which must share no memory with a stored object.
func (s *Server) Create(by Writer, r *Resource, obj kinds.Object) (kinds.Object, error) {
	c, err := s.direct(by, r, "create", obj.GetNamespace(), obj.GetName())
	if err == nil {
		obj, err = c.adopt(obj)
	}
	if err != nil {
		return nil, err
	}
	return directResult(c.create(obj))
}

// Preload stores an object of a built-in kind that the cluster is to start with, unless its name is
// taken. It skips admission, validation, managedFields and OnChange, so obj must be valid.
func (s *Server) Preload(r *Resource, obj kinds.Object) {
	f := s.catalog.Load().families[r.GVR.GroupResource()]
	f.storage.typ.Stamp(obj)
	f.storage.typ.Default(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.table(f.name).Get(keyOf(obj)) == nil {
		s.preload([]kinds.Object{obj})
	}
}

// Restore stores an object as another server had it, in the same version, unless its name is taken.
func (s *Server) Restore(by Writer, r *Resource, stored *unstructured.Unstructured) error {
	c, err := s.direct(by, r, "create", stored.GetNamespace(), stored.GetName())
	if err != nil || c.current() != nil {
		return err
	}
	version := stored.GroupVersionKind().GroupVersion()
	at := c.family.at(version)
	if at == nil {
		return fmt.Errorf("it is stored in version %s, which its CRD no longer has, so the API server would refuse that CRD; keep the version until all objects are migrated", version.Version)
	}
	obj, _, err := at.typ.Decode("", codec.MarshalJSON(stored.Object))
	if err != nil {
		return err
	}
	_ = s.state.Allocate(codec.DeepCopy(obj), nil, false) // It may have a Service's address and ports, which are free.
	_, err = c.commit(nil, obj)
	return err
}

// Update takes obj, which may be a shallow copy of the stored object that it replaces.
func (s *Server) Update(by Writer, r *Resource, subresource string, obj kinds.Object) (kinds.Object, error) {
	c, err := s.direct(by, r, "update", obj.GetNamespace(), obj.GetName())
	if err == nil {
		obj, err = c.adopt(obj)
	}
	if err != nil {
		return nil, err
	}
	manager := c.managers[subresource]
	if manager == nil {
		return nil, noSuchPath()
	}
	c.subresource = subresource
	result, err := c.update(editor{c, c.typ, manager, c.converter()}.replacement(obj))
	return directResult(result.Document, err)
}

// Delete begins or completes the object's deletion.
func (s *Server) Delete(by Writer, r *Resource, namespace, name string, options metav1.DeleteOptions) error {
	return s.delete(by, r, namespace, name, options, false)
}

// DeleteInCollection is Delete for one of the objects that a deletecollection would reach.
func (s *Server) DeleteInCollection(by Writer, r *Resource, namespace, name string, options metav1.DeleteOptions) error {
	return s.delete(by, r, namespace, name, options, true)
}

func (s *Server) delete(by Writer, r *Resource, namespace, name string, options metav1.DeleteOptions, ofCollection bool) error {
	c, err := s.direct(by, r, "delete", namespace, name)
	if err == nil {
		c.ofCollection = ofCollection
		err = c.setDeleteOptions(&options)
	}
	if err == nil {
		_, err = c.delete()
	}
	return asStatus(err)
}

// Bind assigns a Pod to a node.
func (s *Server) Bind(by Writer, namespace, pod, node string) error {
	c := s.callOn(s.catalog.Load().families[pods], by, "create", namespace, pod)
	c.subresource = "binding"
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pod}, Target: corev1.ObjectReference{Kind: "Node", Name: node}}
	bindingType.Stamp(binding)
	return asStatus(c.bind(binding))
}

// Touch moves an object's version as another writer would, and reports whether the object exists.
// The only trace is a managedFields entry that owns none of anyone's fields.
func (s *Server) Touch(by Writer, r *Resource, namespace, name string) bool {
	c, err := s.direct(by, r, "update", namespace, name)
	if err != nil {
		return false
	}
	touched, _ := retry(func() (*entry, error) {
		old := c.current()
		if old == nil {
			return nil, nil
		}
		live, err := c.read(old)
		if err != nil {
			return nil, err
		}
		obj := codec.ShallowCopy(live.Object)
		ownership.AddBystander(obj, by.Manager)
		return c.commit(old, obj)
	})
	return touched != nil
}

func (s *Server) direct(by Writer, r *Resource, verb, namespace, name string) (*call, error) {
	f := s.catalog.Load().families[r.GVR.GroupResource()]
	if f == nil {
		return nil, noSuchPath()
	}
	return s.callOn(f, by, verb, namespace, name), nil
}

func (s *Server) callOn(f *family, by Writer, verb, namespace, name string) *call {
	if !f.resource.Namespaced {
		namespace = ""
	}
	return &call{endpoint: f.storage, server: s, by: by, verb: verb, namespace: namespace, name: name}
}

// adopt does to an object what decoding does to a body.
func (c *call) adopt(obj kinds.Object) (kinds.Object, error) {
	if c.custom == nil {
		c.typ.Stamp(obj)
		c.typ.Default(obj)
		return obj, c.place(obj)
	}
	if obj.GetObjectKind().GroupVersionKind().Empty() {
		c.typ.Stamp(obj)
	}
	obj, err := c.server.convert(obj, c.endpoint)
	if err != nil {
		return nil, asStatus(err)
	}
	if obj, _, err = c.typ.Decode("", codec.MarshalJSON(obj)); err != nil {
		return nil, err
	}
	return obj, c.place(obj)
}

func directResult(d *codec.Document, err error) (kinds.Object, error) {
	if err != nil {
		return nil, statusError(err)
	}
	return d.Object, nil
}

func asStatus(err error) error {
	if err == nil {
		return nil
	}
	return statusError(err)
}
