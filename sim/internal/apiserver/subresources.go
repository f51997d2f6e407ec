package apiserver

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A subresource is a way to reach an object. The one named "" is the object itself.
type subresource struct {
	name  string
	verbs []string
	// typ is what is sent and answered. It is nil in the table below for the object's own.
	typ   *codec.Type
	serve func(*call) (*Response, error)
}

var (
	editVerbs   = []string{"get", "patch", "update"}
	createOnly  = []string{"create"}
	updateOnly  = []string{"update"}
	streamVerbs = []string{"create", "get"}
	proxyVerbs  = []string{"create", "delete", "get", "patch", "update"}

	scaleType    = plainType[autoscalingv1.Scale](autoscalingv1.SchemeGroupVersion.WithKind("Scale"))
	bindingType  = plainType[corev1.Binding](corev1.SchemeGroupVersion.WithKind("Binding"))
	evictionType = plainType[policyv1.Eviction](policyv1.SchemeGroupVersion.WithKind("Eviction"))
	tokenType    = plainType[authenticationv1.TokenRequest](authenticationv1.SchemeGroupVersion.WithKind("TokenRequest"))
)

// actions returns the subresources that do something other than edit the object.
func actions(resource schema.GroupResource) []subresource {
	switch resource {
	case pods:
		return []subresource{
			{"attach", streamVerbs, nil, (*call).refuse},
			{"binding", createOnly, bindingType, (*call).serveBinding},
			{"eviction", createOnly, evictionType, (*call).serveEviction},
			{"exec", streamVerbs, nil, (*call).admitExec},
			{"log", []string{"get"}, nil, (*call).serveLog},
			{"portforward", streamVerbs, nil, (*call).refuse},
			{"proxy", proxyVerbs, nil, (*call).refuse},
		}
	case serviceAccounts:
		return []subresource{{"token", createOnly, tokenType, (*call).serveToken}}
	case services, schema.GroupResource{Resource: "nodes"}:
		return []subresource{{"proxy", proxyVerbs, nil, (*call).refuse}}
	}
	return nil
}

func plainType[T any, P interface {
	*T
	kinds.Object
}](gvk schema.GroupVersionKind) *codec.Type {
	return &codec.Type{GVK: gvk, New: func() kinds.Object { return P(new(T)) }, Default: func(kinds.Object) {}}
}

func (e *endpoint) subresource(name string) (subresource, bool) {
	switch {
	case name == "" && e.family.name == bindings:
		return subresource{"", createOnly, bindingType, (*call).serveBinding}, true
	case name == "":
		return subresource{"", e.kind.Verbs, e.typ, (*call).serveObject}, true
	}
	for _, s := range e.subresources() {
		if s.name == name {
			return s, true
		}
	}
	return subresource{}, false
}

func (e *endpoint) subresources() []subresource {
	all := actions(e.family.name)
	for _, rules := range e.kind.Subresources {
		verbs := editVerbs
		if rules.Subresource == "finalize" {
			verbs = updateOnly
		}
		all = append(all, subresource{rules.Subresource, verbs, nil, (*call).serveObject})
	}
	if e.kind.Scale != nil {
		all = append(all, subresource{"scale", editVerbs, scaleType, (*call).serveScale})
	}
	for i := range all {
		if all[i].typ == nil {
			all[i].typ = e.typ
		}
	}
	return all
}

func (c *call) refuse() (*Response, error) {
	return nil, notModelled(c.kind.Resource + "/" + c.subresource + ": it runs no containers")
}
