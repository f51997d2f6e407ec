package rbac

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Slip describes a binding of the manifests that may have been meant to allow a denied request, or returns "".
// It gives the right to another account, or gives the user a role that is nowhere.
func (p *Policy) Slip(u User, denied Request) string {
	if p == nil {
		return ""
	}
	names := func(binding *object) bool {
		return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return u.is(subject, binding.Namespace) || u.Operator != "" && p.standsFor(subject, grant{object: binding}, u.Operator, true)
		})
	}
	known := slices.Concat(p.objects, defaults())
	for _, o := range p.objects {
		if o.isBinding() && known.role(o.RoleRef, o.Namespace) == nil && names(o) {
			return fmt.Sprintf("its %s %s names the %s %s, which the manifests lack", o.Kind, o.Name, o.RoleRef.Kind, o.RoleRef.Name)
		}
	}
	for _, g := range p.grants {
		if len(g.Subjects) == 1 && g.Subjects[0].Kind == rbacv1.ServiceAccountKind && !names(g.object) && slices.ContainsFunc(g.rules, denied.allowedBy) {
			other := accountOf(g.Subjects[0], g.object)
			return fmt.Sprintf("the %s %s gives that right to another account, %s/%s", g.Kind, g.Name, other.namespace, other.name)
		}
	}
	return ""
}
