package webhook

import (
	"context"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// match returns the review as the webhook is to see it, or nil if it is not for this webhook.
func (h *hook) match(r *Review) (*showing, error) {
	versions := r.Versions
	if ptr.Deref(h.MatchPolicy, registrationv1.Equivalent) == registrationv1.Exact {
		versions = versions[:1]
	}
	i := slices.IndexFunc(versions, func(v Version) bool {
		return slices.ContainsFunc(h.Rules, func(rule registrationv1.RuleWithOperations) bool { return ruleMatches(rule, r, v.Resource) })
	})
	if i < 0 || !h.selectsNamespace(r) || !h.selects(r.Object) && !h.selects(r.Old) {
		return nil, nil
	}
	shown, err := show(r, versions[i])
	if err != nil || len(h.MatchConditions) == 0 {
		return shown, err
	}
	if holds, err := h.conditionsHold(shown); !holds {
		return nil, err
	}
	return shown, nil
}

func ruleMatches(rule registrationv1.RuleWithOperations, r *Review, resource schema.GroupVersionResource) bool {
	scope := registrationv1.NamespacedScope
	if r.Namespace == "" {
		scope = registrationv1.ClusterScope
	}
	return lists([]registrationv1.ScopeType{ptr.Deref(rule.Scope, registrationv1.AllScopes)}, scope) &&
		lists(rule.Operations, registrationv1.OperationType(r.Operation)) &&
		lists(rule.APIGroups, resource.Group) && lists(rule.APIVersions, resource.Version) &&
		slices.ContainsFunc(rule.Resources, func(path string) bool {
			name, subresource, _ := strings.Cut(path, "/")
			return (name == "*" || name == resource.Resource) && (subresource == "*" || subresource == r.Subresource)
		})
}

func lists[T ~string](listed []T, value T) bool {
	return slices.Contains(listed, value) || slices.Contains(listed, "*")
}

// selector takes an absent selector as the empty one, which it defaults to.
func selector(s *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(s)
	if s == nil || err != nil {
		return labels.Everything()
	}
	return parsed
}

func (h *hook) selects(obj codec.Object) bool {
	return h.objects.Empty() || obj != nil && h.objects.Matches(labels.Set(obj.GetLabels()))
}

func (h *hook) selectsNamespace(r *Review) bool {
	switch {
	case r.aboutNamespace() && r.Object != nil:
		return h.namespaces.Matches(labels.Set(r.Object.GetLabels()))
	case r.aboutNamespace():
		return h.namespaces.Matches(labels.Set(r.Old.GetLabels()))
	}
	return r.Namespace == "" || h.namespaces.Matches(labels.Set(r.NamespaceLabels))
}

func (h *hook) compileConditions() matchconditions.Matcher {
	expressions := make([]cel.ExpressionAccessor, len(h.MatchConditions))
	for i, condition := range h.MatchConditions {
		expressions[i] = &matchconditions.MatchCondition{Name: condition.Name, Expression: condition.Expression}
	}
	compiler := cel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	compiled := compiler.CompileCondition(expressions, cel.OptionalVariableDeclarations{HasAuthorizer: true}, environment.StoredExpressions)
	return matchconditions.NewMatcher(compiled, h.FailurePolicy, "webhook", "admit", h.Name)
}

var allowAll = authorizer.AuthorizerFunc(func(context.Context, authorizer.Attributes) (authorizer.Decision, string, error) {
	return authorizer.DecisionAllow, "", nil
})

func (h *hook) conditionsHold(s *showing) (bool, error) {
	who := s.user()
	record := admission.NewAttributesRecord(s.object.Value(), s.old.Value(), s.version.Type.GVK, s.namespace(), s.Name, s.version.Resource,
		s.Subresource, admission.Operation(s.Operation), s.Options, s.DryRun, &user.DefaultInfo{Name: who.Username, Groups: who.Groups})
	// The objects are in the wanted version already, so nothing is needed to convert them.
	attributes, err := admission.NewVersionedAttributes(record, s.version.Type.GVK, nil)
	if err != nil {
		return false, apierrors.NewInternalError(err)
	}
	result := h.conditions().Match(context.Background(), attributes, nil, allowAll)
	if result.Error != nil {
		return false, apierrors.NewForbidden(s.Versions[0].Resource.GroupResource(), s.Name, result.Error)
	}
	return result.Matches, nil
}
