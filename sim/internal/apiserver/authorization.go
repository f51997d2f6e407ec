package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// A Denial is the refusal of a request that its caller's own roles do not allow.
type Denial struct {
	*apierrors.StatusError
	// Asked is what no role grants.
	Asked rbac.Request
	// detail says why the roles fall short, if there is more to it than a missing rule.
	detail string
	// Grantor is another account, whose program may have made up for that in a real cluster.
	Grantor string
}

// Unwrap returns the error that the caller is answered with.
func (d *Denial) Unwrap() error { return d.StatusError }

// Cause is the same for all denials that one rule would mend.
func (d *Denial) Cause() string { return d.Asked.Verb + " " + d.Asked.Path() + " " + d.group() }

// Advice tells an operator's author what was denied, and what to add.
func (d *Denial) Advice(operator string) string {
	advice := fmt.Sprintf("%s may not %s %s: %s. With kubebuilder, add // +kubebuilder:rbac:groups=%s,resources=%s,verbs=%s",
		operator, d.Asked.Verb, d.Asked.Path(), cmp.Or(d.detail, "no role grants it"), d.group(), d.Asked.Path(), d.Asked.Verb)
	if d.Grantor != "" {
		advice += fmt.Sprintf(" (or, if the program of the account %s grants this in a real cluster, add its binding to the manifests: only main runs here)", d.Grantor)
	}
	return advice
}

func (d *Denial) group() string { return cmp.Or(d.Asked.Group, `""`) }

// Authorize says whether a request's caller may make it, and returns nil if so. It changes nothing.
// Serve decides again, and also refuses what depends on the body or on an impersonated user's roles.
func (s *Server) Authorize(r *Request) *Denial {
	if r.Caller == nil && (r.By.Operator == "" || s.config.Policy == nil) {
		return nil
	}
	needed := impersonations(r.As)
	if r.As == nil {
		needed = s.needs(r)
	}
	caller := s.callerOf(r.By, r)
	for _, asked := range needed {
		if !s.authorizer.Allows(caller, asked) {
			return s.deny(caller, asked)
		}
	}
	return nil
}

func (s *Server) deny(caller rbac.User, asked rbac.Request) *Denial {
	d := &Denial{StatusError: asked.Refusal(caller.Username), Asked: asked, Grantor: s.authorizer.Grantor(caller, asked)}
	if slip := s.config.Policy.Slip(caller, asked); slip != "" {
		d.detail = "no role grants it, and " + slip
	}
	elsewhere := asked
	for _, namespace := range s.objects(namespaces, "") {
		if elsewhere.Namespace = namespace.GetName(); s.authorizer.Allows(caller, elsewhere) {
			d.detail = "its roles grant that only within a namespace, and the request is not limited to one"
			if asked.Namespace != "" {
				d.detail = fmt.Sprintf("its roles grant that only in other namespaces than %s", asked.Namespace)
			}
			break
		}
	}
	return d
}

// authorize is all that is decided before the body is read.
func (s *Server) authorize(r *Request) error {
	if denial := s.Authorize(r); denial != nil {
		return denial
	}
	if r.As == nil {
		return nil
	}
	if r.As.Username == "" {
		return apierrors.NewBadRequest("requested a group, a UID or an extra without impersonating a user")
	}
	as := s.userOf(r.By, r)
	for _, asked := range s.needs(r) {
		if !s.authorizer.Allows(as, asked) {
			return asked.Refusal(as.Username)
		}
	}
	return nil
}

// needs returns all that a request must be allowed.
func (s *Server) needs(r *Request) []rbac.Request {
	if r.Verb == "" {
		return []rbac.Request{{Verb: strings.ToLower(cmp.Or(r.Method, "get")), URL: r.Path}}
	}
	asked := rbac.Request{Verb: r.Verb, Group: r.GVR.Group, Resource: r.GVR.Resource, Subresource: r.Subresource, Namespace: r.Namespace, Name: cmp.Or(r.Name, r.selected)}
	if r.GVR.GroupResource() == namespaces {
		asked.Namespace = r.Name
	}
	also := asked
	switch {
	case r.Verb == "watch" && r.By.Operator != "" && r.Query.Get("sendInitialEvents") == "true":
		// An informer falls back from a streaming list to a plain one, on any error and on older clusters.
		also.Verb = "list"
		return []rbac.Request{also, asked}
	case s.wouldCreate(r):
		also.Verb = "create"
		return []rbac.Request{asked, also}
	}
	return []rbac.Request{asked}
}

// wouldCreate says whether a request is an apply or an update that makes its object.
func (s *Server) wouldCreate(r *Request) bool {
	e := s.catalog.Load().endpoints[r.GVR]
	applies := r.Verb == "patch" && codec.MediaType(r.ContentType) == string(types.ApplyYAMLPatchType)
	if e == nil || r.Subresource != "" || !applies && (r.Verb != "update" || !e.kind.AllowCreateOnUpdate) {
		return false
	}
	_, exists := s.object(e.family.name, r.Namespace, r.Name)
	return !exists
}

// impersonations returns what a caller must be allowed in order to act as another user.
func impersonations(as *authenticationv1.UserInfo) (needed []rbac.Request) {
	if as == nil {
		return nil
	}
	add := func(asked rbac.Request, names ...string) {
		for _, name := range names {
			asked.Verb, asked.Name = "impersonate", name
			needed = append(needed, asked)
		}
	}
	if namespace, name, err := serviceaccount.SplitUsername(as.Username); err == nil {
		add(rbac.Request{Resource: "serviceaccounts", Namespace: namespace}, name)
	} else {
		add(rbac.Request{Resource: "users"}, as.Username)
	}
	add(rbac.Request{Resource: "groups"}, as.Groups...)
	for _, key := range slices.Sorted(maps.Keys(as.Extra)) {
		add(rbac.Request{Group: authenticationv1.GroupName, Resource: "userextras", Subresource: key}, as.Extra[key]...)
	}
	if as.UID != "" {
		add(rbac.Request{Group: authenticationv1.GroupName, Resource: "uids"}, as.UID)
	}
	return needed
}

// callerOf returns who sent a request. r is nil for a write made in process.
func (s *Server) callerOf(by Writer, r *Request) rbac.User {
	switch {
	case r != nil && r.Caller != nil:
		return rbac.User{UserInfo: *r.Caller}
	case by.Operator != "":
		return s.config.Policy.UserOf(by.Operator)
	case by.User != "":
		return rbac.Component(by.User)
	}
	return rbac.Admin()
}

// userOf returns as whom a request is made: its caller, or the user whom that one impersonates.
func (s *Server) userOf(by Writer, r *Request) rbac.User {
	caller := s.callerOf(by, r)
	if r == nil || r.As == nil {
		return caller
	}
	as := rbac.Named(r.As.Username, r.As.Groups...)
	as.UID, as.Extra = r.As.UID, r.As.Extra
	return recognize(as, caller)
}

// recognize gives an operator's roles to a user whom it names, if that is the operator itself.
func recognize(named, caller rbac.User) rbac.User {
	if named.Username == caller.Username {
		named.Operator = caller.Operator
	}
	return named
}

func (c *call) user() rbac.User { return c.server.userOf(c.by, c.request) }

// preventEscalation refuses a role or a binding that grants more than its writer holds.
func (c *call) preventEscalation(obj, old kinds.Object) error {
	r := c.request
	if r == nil || c.family.name.Group != rbacGroup || r.Caller == nil && r.As == nil && r.By.Operator == "" {
		return nil
	}
	err := c.server.authorizer.Confirm(c.user(), obj, old, r.Name)
	var escalation *rbac.Escalation
	switch {
	case !errors.As(err, &escalation):
		return err
	case r.As != nil:
		return escalation.StatusError
	}
	const mostTold = 4
	return &Denial{StatusError: escalation.StatusError, Asked: escalation.Permit, detail: fmt.Sprintf(
		"its %s %s would grant what it does not hold itself, which is %s, so it needs those rules or this verb",
		c.kind.GVK.Kind, cmp.Or(obj.GetName(), obj.GetGenerateName()), plain.First(escalation.Unheld, mostTold))}
}

// authorizer answers the questions that CEL expressions ask about the call's user, or about another.
func (c *call) authorizer() authorizer.AuthorizerFunc {
	return func(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
		asked := rbac.Request{Verb: a.GetVerb(), URL: a.GetPath()}
		if a.IsResourceRequest() {
			asked = rbac.Request{Verb: a.GetVerb(), Group: a.GetAPIGroup(), Resource: a.GetResource(), Subresource: a.GetSubresource(), Namespace: a.GetNamespace(), Name: a.GetName()}
		}
		named := rbac.User{UserInfo: authenticationv1.UserInfo{Username: a.GetUser().GetName(), Groups: a.GetUser().GetGroups()}}
		if allowed, reason := c.server.authorizer.Explain(recognize(named, c.user()), asked); allowed {
			return authorizer.DecisionAllow, reason, nil
		}
		return authorizer.DecisionNoOpinion, "", nil
	}
}
