package apiserver

import (
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/policy"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// bindPolicies must be called with the lock held.
func (s *Server) bindPolicies() {
	set := policy.NewSet(
		typed[*registrationv1.ValidatingAdmissionPolicy](s.objectsLocked(admissionPolicies, "")),
		typed[*registrationv1.ValidatingAdmissionPolicyBinding](s.objectsLocked(policyBindings, "")))
	s.bound.Store(&set)
}

// policies leaves out the server's own writes, which nothing would try again.
func (c *call) policies() policy.Set {
	if set := c.server.bound.Load(); set != nil && c.by != self {
		return *set
	}
	return nil
}

func (v admissionView) Namespace(name string) *corev1.Namespace {
	obj, _ := v.server.object(namespaces, "", name)
	namespace, _ := obj.(*corev1.Namespace)
	return namespace
}

func (v admissionView) Namespaced(kind schema.GroupVersionKind) (namespaced, served bool) {
	f := v.server.catalog.Load().byKind[kind.GroupKind()]
	return f != nil && f.resource.Namespaced, f != nil && f.at(kind.GroupVersion()) != nil
}

func (v admissionView) Objects(kind schema.GroupVersionKind, namespace string) (objects []kinds.Object, err error) {
	resource, ok := v.server.ResourceFor(kind.GroupKind())
	if !ok {
		return nil, nil
	}
	objects = v.server.List(resource, namespace)
	for i := 0; i < len(objects) && err == nil; i++ {
		objects[i], err = v.server.Convert(resource, objects[i], kind.GroupVersion().String())
	}
	return objects, err
}
