package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A Cluster is what policies read beside the write itself.
type Cluster interface {
	// Namespace returns nil for "".
	Namespace(name string) *corev1.Namespace
	// Namespaced says whether a kind's objects are, and whether the kind is served at all.
	Namespaced(kind schema.GroupVersionKind) (namespaced, served bool)
	Objects(kind schema.GroupVersionKind, namespace string) ([]kinds.Object, error)
}

// A Set is a cluster's policies, each with one of its bindings. It is immutable.
type Set []bound

type bound struct {
	policy           *registrationv1.ValidatingAdmissionPolicy
	binding          *registrationv1.ValidatingAdmissionPolicyBinding
	wanted, narrowed webhook.Criteria
	program          func() *program
}

// NewSet takes policies and bindings that are sorted by name.
func NewSet(policies []*registrationv1.ValidatingAdmissionPolicy, bindings []*registrationv1.ValidatingAdmissionPolicyBinding) (s Set) {
	for _, p := range policies {
		for _, b := range bindings {
			if b.Spec.PolicyName == p.Name {
				narrowed := ptr.Deref(b.Spec.MatchResources, registrationv1.MatchResources{})
				s = append(s, bound{p, b, webhook.NewCriteria(*p.Spec.MatchConstraints), webhook.NewCriteria(narrowed), programOf(p)})
			}
		}
	}
	return s
}

// Validate passes on all warnings, and returns the first refusal as a StatusError.
func (s Set) Validate(r *webhook.Review, cluster Cluster) (first error) {
	for _, b := range s {
		version, wanted := b.wanted.Match(r)
		if _, narrowed := b.narrowed.Match(r); !wanted || !narrowed {
			continue
		}
		if err := b.validate(r, version, cluster); first == nil {
			first = err
		}
	}
	return first
}

func (b bound) validate(r *webhook.Review, version webhook.Version, cluster Cluster) error {
	attributes, err := r.Attributes(version)
	var params []runtime.Object
	if err == nil {
		params, err = b.params(r.Namespace, cluster)
	}
	if err != nil {
		if ignoresErrors(b.policy) {
			return nil
		}
		return b.refusal(r, violation{message: "failed to configure binding: " + err.Error()})
	}
	var violations []violation
	for _, param := range params {
		violations = append(violations, b.program().evaluate(input{attributes, version.Resource, param, cluster.Namespace(r.Namespace), r.Authorizer})...)
	}
	actions := b.binding.Spec.ValidationActions
	for _, v := range violations {
		if slices.Contains(actions, registrationv1.Deny) {
			return b.refusal(r, v)
		}
		if slices.Contains(actions, registrationv1.Warn) {
			r.Warn(fmt.Sprintf("Validation failed for ValidatingAdmissionPolicy '%s' with binding '%s': %s", b.policy.Name, b.binding.Name, v.message))
		}
	}
	return nil
}

// params returns the objects to evaluate the policy with, which is one nil for a policy that takes none.
func (b bound) params(namespace string, cluster Cluster) (params []runtime.Object, err error) {
	paramKind, ref := b.policy.Spec.ParamKind, b.binding.Spec.ParamRef
	if paramKind == nil || ref == nil {
		return []runtime.Object{nil}, nil
	}
	kind := schema.FromAPIVersionAndKind(paramKind.APIVersion, paramKind.Kind)
	switch namespaced, served := cluster.Namespaced(kind); {
	case !served:
		return nil, fmt.Errorf("failed to find resource referenced by paramKind: '%v'", kind)
	case !namespaced && ref.Namespace != "":
		return nil, errors.New("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
	case !namespaced:
		namespace = ""
	case ref.Namespace == "" && namespace == "":
		return nil, errors.New("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
	}
	candidates, err := cluster.Objects(kind, cmp.Or(ref.Namespace, namespace))
	selector, selectorErr := metav1.LabelSelectorAsSelector(ref.Selector)
	if err := errors.Join(err, selectorErr); err != nil {
		return nil, err
	}
	for _, obj := range candidates {
		if obj.GetName() == ref.Name || selector.Matches(labels.Set(obj.GetLabels())) {
			params = append(params, obj)
		}
	}
	if params == nil && ptr.Deref(ref.ParameterNotFoundAction, "") == registrationv1.DenyAction {
		return nil, errors.New("no params found for policy binding with `Deny` parameterNotFoundAction")
	}
	return params, nil
}

var codes = map[metav1.StatusReason]int32{
	metav1.StatusReasonForbidden:             http.StatusForbidden,
	metav1.StatusReasonUnauthorized:          http.StatusUnauthorized,
	metav1.StatusReasonRequestEntityTooLarge: http.StatusRequestEntityTooLarge,
}

func (b bound) refusal(r *webhook.Review, v violation) error {
	message := fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s' denied request: %s", b.policy.Name, b.binding.Name, v.message)
	err := apierrors.NewForbidden(r.Versions[0].Resource.GroupResource(), cmp.Or(r.Name, "Unknown"), errors.New(message))
	status := &err.ErrStatus
	status.Reason, status.Code = cmp.Or(v.reason, metav1.StatusReasonInvalid), cmp.Or(codes[v.reason], http.StatusUnprocessableEntity)
	status.Details.Causes = []metav1.StatusCause{{Message: message}}
	return err
}

func ignoresErrors(p *registrationv1.ValidatingAdmissionPolicy) bool {
	return *p.Spec.FailurePolicy == registrationv1.Ignore
}
