package rbac

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/internal/input"
)

// A Policy is what the operators' manifests grant. It is immutable. Under a nil one, operators may do anything.
type Policy struct {
	objects objects
	grants  []grant
	// named are the accounts that the bindings name.
	named []account
	// own holds the operators that are known to run as one account. The others share all accounts' roles.
	own map[string]account
}

// A grant is a binding with its role's rules.
type grant struct {
	*object
	rules []rbacv1.PolicyRule
}

// Load reads files and folders. If they bind some of their roles, only those count: kubebuilder puts
// roles for people beside the operator's own. An operator that an account is named after runs as it.
func Load(paths []string, operators ...string) (*Policy, error) {
	all, err := read(paths)
	if err != nil {
		return nil, err
	}
	p := &Policy{objects: all}
	for _, binding := range all.bindings() {
		if rules := all.granted(binding); len(rules) > 0 {
			p.grants = append(p.grants, grant{binding, rules})
		}
	}
	if len(p.grants) == 0 && !slices.ContainsFunc(all, func(o *object) bool { return !o.isBinding() }) {
		return nil, fmt.Errorf("%s: there is no Role or ClusterRole here; name the file that holds the operator's, such as config/rbac/role.yaml",
			strings.Join(paths, ", "))
	}
	p.findAccounts(operators)
	return p, nil
}

func read(paths []string) (all objects, err error) {
	manifests, err := input.Objects(paths...)
	if err != nil {
		return nil, err
	}
	for _, manifest := range manifests {
		if manifest.GroupVersionKind().Group != rbacv1.GroupName {
			continue
		}
		o := &object{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, o); err != nil {
			return nil, fmt.Errorf("%s:%d: this is not a valid %s; correct its fields: %w", manifest.File, manifest.Line, manifest.GetKind(), err)
		}
		all = append(all, o)
	}
	return all, nil
}

// bindings returns those of the manifests. If these bind none of their roles, it adds one for each, with no subject.
func (all objects) bindings() objects {
	var written, assumed objects
	for _, o := range all {
		if o.isBinding() {
			written = append(written, o)
			continue
		}
		assumed = append(assumed, &object{Kind: o.Kind + "Binding", ObjectMeta: o.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: o.Kind, Name: o.Name}})
	}
	if slices.ContainsFunc(written, func(b *object) bool { return all.role(b.RoleRef, b.Namespace) != nil }) {
		return written
	}
	return append(written, assumed...)
}

// granted returns the rules behind a binding. Folders often hold a role twice, as generated and as rendered, and each counts.
func (all objects) granted(binding *object) (rules []rbacv1.PolicyRule) {
	known := all
	if role := all.role(binding.RoleRef, binding.Namespace); role == nil || role.AggregationRule != nil {
		known = slices.Concat(all, defaults())
	}
	for _, o := range known {
		if (objects{o}).role(binding.RoleRef, binding.Namespace) != nil {
			rules = append(rules, known.rules(o)...)
		}
	}
	return rules
}

// gives says whether a grant holds for a user in a namespace, or across them for "", and as which subject.
func (p *Policy) gives(g grant, u User, namespace string) (rbacv1.Subject, bool) {
	local := g.Kind == roleBindingKind
	if local && namespace == "" {
		return rbacv1.Subject{}, false
	}
	here := !local || isPlaceholder(g.Namespace) || g.Namespace == namespace
	if u.Operator != "" && len(g.Subjects) == 0 {
		return rbacv1.Subject{Kind: rbacv1.UserKind, Name: u.Username}, true
	}
	for _, subject := range g.Subjects {
		if here && u.is(subject, g.Namespace) || u.Operator != "" && p.standsFor(subject, g, u.Operator, here) {
			return subject, true
		}
	}
	return rbacv1.Subject{}, false
}
