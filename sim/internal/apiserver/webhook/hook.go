package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

const (
	defaultTimeoutSeconds = 10
	// reviewUID is the same for all reviews, so that none depends on how many came before it.
	reviewUID = "00000000-0000-4000-8000-000000000000"
)

// A hook is one admission webhook, of either sort.
type hook struct {
	registrationv1.ValidatingWebhook
	reinvoked  bool
	address    address
	criteria   Criteria
	conditions func() matchconditions.Matcher
}

func commonPart(w registrationv1.MutatingWebhook) registrationv1.ValidatingWebhook {
	return registrationv1.ValidatingWebhook{
		Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy, MatchPolicy: w.MatchPolicy,
		NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, SideEffects: w.SideEffects,
		TimeoutSeconds: w.TimeoutSeconds, AdmissionReviewVersions: w.AdmissionReviewVersions, MatchConditions: w.MatchConditions,
	}
}

func newHook(w registrationv1.ValidatingWebhook) *hook {
	wanted := registrationv1.MatchResources{MatchPolicy: w.MatchPolicy, NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector}
	for _, rule := range w.Rules {
		wanted.ResourceRules = append(wanted.ResourceRules, registrationv1.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	h := &hook{ValidatingWebhook: w, criteria: NewCriteria(wanted)}
	h.address = address{ptr.Deref(w.ClientConfig.URL, ""), w.ClientConfig.CABundle}
	if service := w.ClientConfig.Service; service != nil {
		h.address.url = serviceURL(service.Namespace, service.Name, service.Port, service.Path)
	}
	h.conditions = sync.OnceValue(h.compileConditions)
	return h
}

// call returns the response of a webhook that allows the write.
func (h *hook) call(caller Caller, shown *showing) (*admissionv1.AdmissionResponse, error) {
	version := "v1beta1"
	if len(h.AdmissionReviewVersions) == 0 || slices.Contains(h.AdmissionReviewVersions, "v1") {
		version = "v1"
	}
	review := admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: admissionv1.GroupName + "/" + version, Kind: "AdmissionReview"}, Request: shown.request()}
	var answer admissionv1.AdmissionReview
	timeout := time.Duration(ptr.Deref(h.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second
	if err := caller.post(h.address, timeout, &review, &answer); err != nil {
		return nil, callFailure{fmt.Errorf("failed to call webhook: %w", err)}
	}
	if err := verify(&review, &answer); err != nil {
		return nil, callFailure{fmt.Errorf("received invalid webhook response: %w", err)}
	}
	shown.Warn(answer.Response.Warnings...)
	if !answer.Response.Allowed {
		return nil, h.denial(ptr.Deref(answer.Response.Result, metav1.Status{}))
	}
	return answer.Response, nil
}

func verify(review, answer *admissionv1.AdmissionReview) error {
	switch {
	case answer.Response == nil:
		return errors.New("webhook response was absent")
	case review.APIVersion != admissionv1.SchemeGroupVersion.String():
		return nil
	case answer.Response.UID != review.Request.UID:
		return fmt.Errorf("expected response.uid=%q, got %q", review.Request.UID, answer.Response.UID)
	case answer.TypeMeta != review.TypeMeta:
		return fmt.Errorf("expected webhook response of %v, got %v", review.GroupVersionKind(), answer.GroupVersionKind())
	case len(answer.Response.Patch) > 0 && answer.Response.PatchType == nil:
		return errors.New("webhook returned response.patch but not response.patchType")
	}
	return nil
}

func (h *hook) denial(status metav1.Status) error {
	denied := fmt.Sprintf("admission webhook %q denied the request", h.Name)
	if why := cmp.Or(status.Message, string(status.Reason)); why != "" {
		status.Message = denied + ": " + why
	} else {
		status.Message = denied + " without explanation"
	}
	status.Status, status.Code = metav1.StatusFailure, max(status.Code, http.StatusBadRequest)
	return &apierrors.StatusError{ErrStatus: status}
}

// patch replaces the review's object with the one that a mutating webhook asks for.
func (h *hook) patch(r *Review, shown *showing, response *admissionv1.AdmissionResponse) error {
	if len(response.Patch) == 0 {
		return nil
	}
	operations, err := jsonpatch.DecodePatch(response.Patch)
	switch {
	case err != nil:
		return callFailure{fmt.Errorf("received undecodable patch in webhook response: %w", err)}
	case len(operations) == 0:
		return nil
	case shown.object == nil:
		return apierrors.NewInternalError(fmt.Errorf("admission webhook %q attempted to modify the object, which is not supported for this operation", h.Name))
	}
	obj, err := shown.patched(operations)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	if !shown.object.Equal(obj) {
		r.Object, err = r.Versions[0].Convert(obj)
	}
	return err
}

// A showing is a review in the version that one webhook wants.
type showing struct {
	*Review
	version     Version
	object, old *codec.Document
}

func show(r *Review, version Version) (*showing, error) {
	s := &showing{Review: r, version: version}
	var err error
	if s.object, err = s.convert(r.Object); err == nil {
		s.old, err = s.convert(r.Old)
	}
	if err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	return s, nil
}

func (s *showing) convert(obj codec.Object) (*codec.Document, error) {
	if obj == nil {
		return nil, nil
	}
	converted, err := s.version.Convert(obj)
	return &codec.Document{Object: converted}, err
}

func (s *showing) patched(operations jsonpatch.Patch) (codec.Object, error) {
	data, err := operations.Apply(s.object.JSON())
	if err != nil {
		return nil, err
	}
	obj, _, err := s.version.Type.FromJSON(data)
	return obj, err
}

func (s *showing) request() *admissionv1.AdmissionRequest {
	requested := s.Versions[0]
	return &admissionv1.AdmissionRequest{
		UID: reviewUID, Operation: s.Operation, Name: s.Name, Namespace: s.namespace(), UserInfo: s.User, DryRun: &s.DryRun,
		Kind: metav1.GroupVersionKind(s.version.Type.GVK), Resource: metav1.GroupVersionResource(s.version.Resource), SubResource: s.Subresource,
		RequestKind: ptr.To(metav1.GroupVersionKind(requested.Type.GVK)), RequestResource: ptr.To(metav1.GroupVersionResource(requested.Resource)), RequestSubResource: s.Subresource,
		Object: raw(s.object), OldObject: raw(s.old), Options: runtime.RawExtension{Raw: codec.MarshalJSON(s.Options)},
	}
}

func raw(d *codec.Document) runtime.RawExtension {
	if d == nil {
		return runtime.RawExtension{}
	}
	return runtime.RawExtension{Raw: d.JSON()}
}

func (r *Review) aboutNamespace() bool {
	resource := r.Versions[0].Resource
	return resource.Group == "" && resource.Resource == "namespaces"
}

// namespace follows the real server, for which a Namespace lies in itself.
func (r *Review) namespace() string {
	if r.aboutNamespace() {
		return r.Name
	}
	return r.Namespace
}
