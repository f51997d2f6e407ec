package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/crd"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// The resources that the server itself has a use for.
var (
	namespaces         = schema.GroupResource{Resource: "namespaces"}
	pods               = schema.GroupResource{Resource: "pods"}
	bindings           = schema.GroupResource{Resource: "bindings"}
	events             = schema.GroupResource{Resource: "events"}
	services           = schema.GroupResource{Resource: "services"}
	serviceAccounts    = schema.GroupResource{Resource: "serviceaccounts"}
	disruptionBudgets  = schema.GroupResource{Group: "policy", Resource: "poddisruptionbudgets"}
	mutatingWebhooks   = schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations"}
	validatingWebhooks = schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "validatingwebhookconfigurations"}
	admissionPolicies  = schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "validatingadmissionpolicies"}
	policyBindings     = schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "validatingadmissionpolicybindings"}
	apiServices        = schema.GroupResource{Group: "apiregistration.k8s.io", Resource: "apiservices"}
	endpointSlices     = schema.GroupResource{Group: "discovery.k8s.io", Resource: "endpointslices"}
	resourceQuotas     = schema.GroupResource{Resource: "resourcequotas"}
	crds               = crd.Kind.GVR().GroupResource()
)

const rbacGroup = "rbac.authorization.k8s.io"

// A Resource is a kind of stored object, at its storage version. There is one for each group and
// resource, and it is replaced only when a change to its CRD changes one of these fields.
type Resource struct {
	GVR                           schema.GroupVersionResource
	GVK                           schema.GroupVersionKind
	Namespaced, HasStatus, Custom bool
}

// A family is all the versions under which one resource's objects can be seen. It is immutable.
type family struct {
	name       schema.GroupResource
	resource   *Resource
	storage    *endpoint
	versions   []*endpoint
	schema     ownership.Schema
	definition *crd.Definition // nil for a built-in kind
}

// An endpoint is one version of a family.
type endpoint struct {
	family   *family
	kind     *kinds.Kind
	typ      *codec.Type
	custom   *crd.Version                  // nil for a built-in kind
	managers map[string]*ownership.Manager // by subresource
}

func builtinFamily(storage *kinds.Kind) *family {
	f := &family{schema: ownership.BuiltinSchema}
	if storage == crd.Kind || storage.GVK.Group == apiServices.Group {
		f.schema = ownership.ReflectedSchema(storage.GVK, storage.New())
	}
	f.setStorage(f.addBuiltin(storage))
	return f
}

func customFamily(d *crd.Definition) *family {
	f := &family{schema: d.Schema, definition: d}
	for _, version := range d.Versions {
		e := f.add(version.Kind, version.Type)
		e.custom = version
		if version == d.Storage {
			f.setStorage(e)
		}
	}
	return f
}

func (f *family) addBuiltin(k *kinds.Kind) *endpoint {
	return f.add(k, &codec.Type{GVK: k.GVK, New: k.New, Default: k.Default})
}

func (f *family) add(k *kinds.Kind, typ *codec.Type) *endpoint {
	e := &endpoint{family: f, kind: k, typ: typ, managers: map[string]*ownership.Manager{}}
	for _, rules := range append([]kinds.Rules{k.Update}, k.Subresources...) {
		e.managers[rules.Subresource] = ownership.NewManager(typ, f.schema, rules.Subresource, rules.ResetFields)
	}
	f.versions = append(f.versions, e)
	return e
}

func (f *family) setStorage(e *endpoint) {
	k := e.kind
	f.storage, f.name = e, k.GVR().GroupResource()
	f.resource = &Resource{GVR: k.GVR(), GVK: k.GVK, Namespaced: k.Namespaced, HasStatus: k.HasStatus(), Custom: f.definition != nil}
}

// at returns the endpoint of a version, or nil.
func (f *family) at(version schema.GroupVersion) *endpoint {
	for _, e := range f.versions {
		if e.kind.GVK.GroupVersion() == version {
			return e
		}
	}
	return nil
}

// stored says whether the family has objects, unlike a review or a binding.
func (f *family) stored() bool {
	return !f.storage.kind.Question && f.name != bindings
}

func (e *endpoint) served() bool {
	return e.custom == nil || e.custom.Served
}

func (e *endpoint) listKind() schema.GroupVersionKind {
	if d := e.family.definition; d != nil {
		return e.kind.GVK.GroupVersion().WithKind(d.ListKind)
	}
	return e.kind.GVK.GroupVersion().WithKind(e.kind.GVK.Kind + "List")
}
