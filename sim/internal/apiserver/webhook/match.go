package webhook

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/reconsim/reconsim/internal/upstream"
)

// match returns the review as the webhook is to see it, or nil if it is not for this webhook.
func (h *hook) match(r *Review) (*showing, error) {
	version, ok := h.criteria.Match(r)
	if !ok || len(h.Rules) == 0 {
		return nil, nil
	}
	shown, err := show(r, version)
	if err != nil || len(h.MatchConditions) == 0 {
		return shown, err
	}
	if holds, err := h.conditionsHold(shown); !holds {
		return nil, err
	}
	return shown, nil
}

func (h *hook) compileConditions() matchconditions.Matcher {
	expressions := make([]cel.ExpressionAccessor, len(h.MatchConditions))
	for i, condition := range h.MatchConditions {
		expressions[i] = &matchconditions.MatchCondition{Name: condition.Name, Expression: condition.Expression}
	}
	compiler := cel.NewConditionCompiler(upstream.BaseEnvSet(environment.DefaultCompatibilityVersion()))
	compiled := compiler.CompileCondition(expressions, cel.OptionalVariableDeclarations{HasAuthorizer: true}, environment.StoredExpressions)
	return matchconditions.NewMatcher(compiled, h.FailurePolicy, "webhook", "admit", h.Name)
}

func (h *hook) conditionsHold(s *showing) (bool, error) {
	attributes, err := s.versioned()
	if err != nil {
		return false, err
	}
	result := h.conditions().Match(context.Background(), attributes, nil, s.Authorizer)
	if result.Error != nil {
		return false, apierrors.NewForbidden(s.Versions[0].Resource.GroupResource(), s.Name, result.Error)
	}
	return result.Matches, nil
}

// Attributes returns the review in one of its versions, as the real server's admission libraries take it.
func (r *Review) Attributes(version Version) (*admission.VersionedAttributes, error) {
	shown, err := show(r, version)
	if err != nil {
		return nil, err
	}
	return shown.versioned()
}

func (s *showing) versioned() (*admission.VersionedAttributes, error) {
	// The objects are in the wanted version already, so nothing is needed to convert them.
	attributes, err := admission.NewVersionedAttributes(s.attributes(s.version, s.object.Value(), s.old.Value(), s.who()), s.version.Type.GVK, nil)
	if err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	return attributes, nil
}

func (r *Review) who() user.Info {
	who := &user.DefaultInfo{Name: r.User.Username, UID: r.User.UID, Groups: r.User.Groups, Extra: map[string][]string{}}
	for key, values := range r.User.Extra {
		who.Extra[key] = values
	}
	return who
}

func (r *Review) attributes(version Version, obj, old runtime.Object, who user.Info) admission.Attributes {
	return admission.NewAttributesRecord(obj, old, version.Type.GVK, r.namespace(), r.Name, version.Resource,
		r.Subresource, admission.Operation(r.Operation), r.Options, r.DryRun, who)
}
