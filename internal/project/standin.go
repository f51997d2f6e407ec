package project

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/input"
)

// ofWholeCluster matches the names by which Kubernetes' conventions mark a kind that is in no namespace.
var ofWholeCluster = regexp.MustCompile(`^Cluster[A-Z]|Class$`)

// MakeUpCRD returns a definition of another project's kind that takes any fields. It returns
// none for a kind of the operator's own, whose schema a hunt needs, nor for one of Kubernetes itself,
// which no CRD can bring back. The version must be known, and a role must tell the plural.
// If the manifests have no CRD, a kind may be the operator's own only if its project has API types.
func (in *Installation) MakeUpCRD(kind schema.GroupVersionKind) (crd input.Object, ok bool) {
	plural := in.pluralOf(kind.GroupKind())
	foreign := (len(in.ownGroups) > 0 || in.Typeless) && !in.ownGroups[kind.Group] && !scheme.Scheme.IsGroupRegistered(kind.Group)
	if !foreign || plural == "" || kind.Version == "" || in.definition(kind.GroupKind()) != nil {
		return crd, false
	}
	scope := apiextensionsv1.NamespaceScoped
	if ofWholeCluster.MatchString(kind.Kind) {
		scope = apiextensionsv1.ClusterScoped
	}
	crd = newObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+"."+kind.Group)
	crd.SetAnnotations(map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, made up"}) // A group under k8s.io needs it.
	crd.Object["spec"] = map[string]any{
		"group": kind.Group, "scope": string(scope), "names": map[string]any{"kind": kind.Kind, "plural": plural},
		"versions": []any{map[string]any{
			"name": kind.Version, "served": true, "storage": true, "subresources": map[string]any{"status": map[string]any{}},
			"schema": map[string]any{"openAPIV3Schema": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
		}},
	}
	return crd, true
}

// pluralOf returns the resource that a role names for a kind, or "".
func (in *Installation) pluralOf(kind schema.GroupKind) string {
	singular := strings.ToLower(kind.Kind)
	forms := []string{singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies", singular}
	for _, o := range in.RBAC {
		var role rbacv1.Role
		_ = decode(o.Object, &role) // The simulator reports a role that is not valid.
		for _, rule := range role.Rules {
			i := slices.IndexFunc(forms, func(form string) bool { return slices.Contains(rule.Resources, form) })
			if i >= 0 && slices.Contains(rule.APIGroups, kind.Group) {
				return forms[i]
			}
		}
	}
	return ""
}
