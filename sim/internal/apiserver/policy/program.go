package policy

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	celtypes "github.com/google/cel-go/common/types"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/upstream"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A program is a policy's expressions, compiled.
type program struct {
	policy                *registrationv1.ValidatingAdmissionPolicy
	conditions            matchconditions.Matcher
	validations, messages cel.ConditionEvaluator
}

const rememberedPrograms = 256

// programs are shared by all runs, since compiling takes longer than most of them.
var programs = lru.New(rememberedPrograms)

func programOf(p *registrationv1.ValidatingAdmissionPolicy) func() *program {
	key := p.Name + string(codec.MarshalJSON(p.Spec))
	if known, ok := programs.Get(key); ok {
		return known.(func() *program)
	}
	compiled := sync.OnceValue(func() *program { return compile(p) })
	programs.Add(key, compiled)
	return compiled
}

// An expression is CEL with the type that it must have, and a name if it is a variable.
type expression struct {
	name, text string
	returns    []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.returns }

func compile(p *registrationv1.ValidatingAdmissionPolicy) *program {
	compiler, err := cel.NewCompositedCompiler(upstream.BaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		panic(fmt.Sprintf("making the CEL environment of the policy %s: %v", p.Name, err))
	}
	declared := cel.OptionalVariableDeclarations{HasParams: p.Spec.ParamKind != nil, HasAuthorizer: true}
	for _, v := range p.Spec.Variables {
		compiler.CompileAndStoreVariable(expression{v.Name, v.Expression, []*celgo.Type{celgo.AnyType, celgo.DynType}}, declared, environment.StoredExpressions)
	}
	var conditions, validations []cel.ExpressionAccessor
	for _, condition := range p.Spec.MatchConditions {
		conditions = append(conditions, &matchconditions.MatchCondition{Name: condition.Name, Expression: condition.Expression})
	}
	messages := make([]cel.ExpressionAccessor, len(p.Spec.Validations))
	for i, v := range p.Spec.Validations {
		validations = append(validations, expression{text: v.Expression, returns: []*celgo.Type{celgo.BoolType}})
		if v.MessageExpression != "" {
			messages[i] = expression{text: v.MessageExpression, returns: []*celgo.Type{celgo.StringType}}
		}
	}
	return &program{
		policy:      p,
		conditions:  matchconditions.NewMatcher(compiler.CompileCondition(conditions, declared, environment.StoredExpressions), p.Spec.FailurePolicy, "policy", "validate", p.Name),
		validations: compiler.CompileCondition(validations, declared, environment.StoredExpressions),
		messages:    compiler.CompileCondition(messages, declared, environment.StoredExpressions),
	}
}

// An input is what the expressions' variables stand for.
type input struct {
	attributes *admission.VersionedAttributes
	resource   schema.GroupVersionResource
	param      runtime.Object
	namespace  *corev1.Namespace
	authorizer authorizer.AuthorizerFunc
}

// A violation is a validation that is false, or an error that the policy does not ignore.
type violation struct {
	message string
	reason  metav1.StatusReason
}

func (p *program) evaluate(in input) (violations []violation) {
	match := p.conditions.Match(context.Background(), in.attributes, in.param, in.authorizer)
	if !match.Matches {
		return p.failed(match.Error)
	}
	results, err := in.run(p.validations)
	if err != nil {
		return p.failed(err)
	}
	for i, result := range results {
		if result.Error != nil {
			violations = append(violations, p.failed(result.Error)...)
		} else if result.EvalResult != celtypes.True {
			violations = append(violations, violation{p.message(i, in), ptr.Deref(p.policy.Spec.Validations[i].Reason, "")})
		}
	}
	return violations
}

func (p *program) failed(err error) []violation {
	if err == nil || ignoresErrors(p.policy) {
		return nil
	}
	return []violation{{message: err.Error()}}
}

// message falls back from a message expression that gives no single line.
func (p *program) message(i int, in input) string {
	var computed string
	if results, err := in.run(p.messages); err == nil && results[i].Error == nil && results[i].EvalResult != nil {
		computed, _ = results[i].EvalResult.Value().(string)
	}
	if computed = strings.TrimSpace(computed); strings.Contains(computed, "\n") || len(computed) > celconfig.MaxEvaluatedMessageExpressionSizeBytes {
		computed = ""
	}
	v := p.policy.Spec.Validations[i]
	return cmp.Or(computed, strings.TrimSpace(v.Message), "failed expression: "+strings.TrimSpace(v.Expression))
}

func (in input) run(expressions cel.ConditionEvaluator) ([]cel.EvaluationResult, error) {
	request := cel.CreateAdmissionRequest(in.attributes.Attributes, metav1.GroupVersionResource(in.resource), metav1.GroupVersionKind(in.attributes.VersionedKind))
	results, _, err := expressions.ForInput(context.Background(), in.attributes, request,
		cel.OptionalVariableBindings{VersionedParams: in.param, Authorizer: in.authorizer}, cel.CreateNamespaceObject(in.namespace), celconfig.RuntimeCELCostBudget)
	return results, err
}
