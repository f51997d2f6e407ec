package rbac

import (
	"iter"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
	{Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

// An Authorizer decides for one cluster.
type Authorizer struct {
	Store  kinds.Store
	Policy *Policy
	// StoresDefaults says that the store began with the default roles. Otherwise they count as present.
	StoresDefaults bool
}

// Unrestricted says whether a user may do anything, whatever the roles.
func (a *Authorizer) Unrestricted(u User) bool {
	return u.Operator != "" && a.Policy == nil || slices.Contains(u.Groups, user.SystemPrivilegedGroup)
}

// Allows says whether a user may make a request.
func (a *Authorizer) Allows(u User, r Request) bool {
	if a.Unrestricted(u) {
		return true
	}
	_, _, allowed := a.find(u, r)
	return allowed
}

// Explain is Allows with the reason that an access review gives.
func (a *Authorizer) Explain(u User, r Request) (allowed bool, reason string) {
	if a.Unrestricted(u) {
		return true, ""
	}
	if g, subject, allowed := a.find(u, r); allowed {
		return true, g.reason(subject)
	}
	return false, ""
}

// Rules returns all that a user may do in a namespace, or across them for "".
func (a *Authorizer) Rules(u User, namespace string) (rules []rbacv1.PolicyRule) {
	if a.Unrestricted(u) {
		return everything
	}
	for g := range a.grants(u, namespace) {
		rules = append(rules, g.rules...)
	}
	return rules
}

func (a *Authorizer) find(u User, r Request) (grant, rbacv1.Subject, bool) {
	for g, subject := range a.grants(u, r.Namespace) {
		if slices.ContainsFunc(g.rules, r.allowedBy) {
			return g, subject, true
		}
	}
	return grant{}, rbacv1.Subject{}, false
}

// grants yields what holds for a user, with the subject that stands for the user. The policy's come
// first, so that an operator's usual request is decided without a look at the store.
func (a *Authorizer) grants(u User, namespace string) iter.Seq2[grant, rbacv1.Subject] {
	return func(yield func(grant, rbacv1.Subject) bool) {
		if a.Policy != nil {
			for _, g := range a.Policy.grants {
				if subject, ok := a.Policy.gives(g, u, namespace); ok && !yield(g, subject) {
					return
				}
			}
		}
		bindings, roles := a.bindings(namespace), a.roles(namespace)
		for _, b := range bindings {
			i := slices.IndexFunc(b.Subjects, func(subject rbacv1.Subject) bool { return u.is(subject, b.Namespace) })
			if i < 0 {
				continue
			}
			if role := roles.role(b.RoleRef, b.Namespace); role != nil && !yield(grant{b, roles.rules(role)}, b.Subjects[i]) {
				return
			}
		}
	}
}

// bindings returns those of the cluster that hold in a namespace.
func (a *Authorizer) bindings(namespace string) objects {
	return slices.DeleteFunc(a.inCluster("clusterrolebindings", "rolebindings", namespace), func(o *object) bool {
		return !o.isBinding() || o.Kind == roleBindingKind && o.Namespace != namespace
	})
}

// roles returns those that a binding in a namespace can refer to.
func (a *Authorizer) roles(namespace string) objects {
	all := a.inCluster("clusterroles", "roles", namespace)
	if a.Policy != nil {
		all = append(all, a.Policy.objects...)
	}
	return slices.DeleteFunc(all, func(o *object) bool {
		return o.Kind == roleKind && o.Namespace != namespace && !isPlaceholder(o.Namespace)
	})
}

func (a *Authorizer) inCluster(clusterScoped, namespaced, namespace string) objects {
	stored := a.Store.List(rbacv1.Resource(clusterScoped), "")
	if namespace != "" {
		stored = append(stored, a.Store.List(rbacv1.Resource(namespaced), namespace)...)
	}
	if a.StoresDefaults {
		return objectsOf(stored)
	}
	return append(objectsOf(stored), defaults()...)
}
