package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

// An account is a ServiceAccount.
type account struct {
	namespace, name string
	// placed says that the operator is known to run in this very namespace.
	placed bool
}

func accountOf(subject rbacv1.Subject, binding *object) account {
	return account{namespace: cmp.Or(subject.Namespace, binding.Namespace), name: subject.Name}
}

// findAccounts gives each operator the account of its name. It gives none if another account looks
// like a controller's: beside "prometheus-operator", the account "prometheus" is the workload's.
func (p *Policy) findAccounts(operators []string) {
	for _, g := range p.grants {
		for _, subject := range g.Subjects {
			if a := accountOf(subject, g.object); subject.Kind == rbacv1.ServiceAccountKind && !slices.Contains(p.named, a) {
				p.named = append(p.named, a)
			}
		}
	}
	own := map[string]account{}
	for _, a := range p.named {
		if slices.Contains(operators, a.name) {
			own[a.name] = a
		} else if strings.Contains(a.name, "operator") || strings.Contains(a.name, "controller") || strings.Contains(a.name, "manager") {
			return
		}
	}
	p.own = own
}

// RunAs returns a policy under which an operator has the roles of one account, each in the namespace that it names.
func (p *Policy) RunAs(operator, namespace, name string) *Policy {
	with := *p
	with.own = map[string]account{}
	maps.Copy(with.own, p.own)
	with.own[operator] = account{namespace: namespace, name: name, placed: true}
	return &with
}

// UserOf returns the user as whom an operator makes its requests.
func (p *Policy) UserOf(operator string) User {
	a := account{namespace: metav1.NamespaceDefault, name: operator}
	if p != nil {
		known, ok := p.own[operator]
		if !ok && len(p.named) == 1 {
			known = p.named[0]
		}
		if known.placed || !isPlaceholder(known.namespace) {
			a = known
		}
	}
	u := Named(serviceaccount.MakeUsername(a.namespace, a.name), serviceaccount.MakeGroupNames(a.namespace)...)
	u.Operator = operator
	return u
}

// standsFor says whether a subject of the manifests is an operator. A grant that does not hold here
// still counts if it is in the account's own namespace, since a test may use any namespace for that one.
func (p *Policy) standsFor(subject rbacv1.Subject, g grant, operator string, here bool) bool {
	own, known := p.own[operator]
	if subject.Kind != rbacv1.ServiceAccountKind {
		// Where no account is bound, the operator runs outside the cluster, as a user.
		return len(p.named) == 0 || here && !known && strings.HasPrefix(subject.Name, serviceaccount.AllServiceAccountsGroup)
	}
	named := accountOf(subject, g.object)
	if known && (named.name != own.name || own.placed && !sameNamespace(named.namespace, own.namespace)) {
		return false
	}
	return here || !own.placed && sameNamespace(named.namespace, g.Namespace)
}

// Grantor names another account of the manifests that may give a user the right to make a request.
// It must be allowed to create the binding, and to pass that right on.
func (a *Authorizer) Grantor(to User, asked Request) string {
	binding := Request{Verb: "create", Group: rbacv1.GroupName, Resource: "rolebindings", Namespace: asked.Namespace}
	if asked.Namespace == "" {
		binding.Resource = "clusterrolebindings"
	}
	if a.Policy == nil || !a.Policy.own[to.Operator].placed {
		return "" // The operator may be any of the accounts.
	}
	for _, other := range a.Policy.named {
		u := Named(serviceaccount.MakeUsername(other.namespace, other.name))
		if other.name != a.Policy.own[to.Operator].name && a.Allows(u, binding) &&
			(a.Allows(u, asked) || slices.ContainsFunc(a.Rules(u, asked.Namespace), bindsRoles)) {
			return other.name
		}
	}
	return ""
}

// bindsRoles says whether a rule lets its holder bind roles that grant more than it has.
func bindsRoles(rule rbacv1.PolicyRule) bool {
	return lists(rule.Verbs, "bind") && lists(rule.APIGroups, rbacv1.GroupName) && (lists(rule.Resources, "roles") || lists(rule.Resources, "clusterroles"))
}
