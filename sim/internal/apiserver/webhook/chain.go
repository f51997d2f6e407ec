package webhook

import (
	"errors"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A Review is one write that webhooks may have a say in.
type Review struct {
	Caller    Caller
	Operation admissionv1.Operation
	// Versions are those under which the resource is served, the request's own first.
	Versions                     []Version
	Subresource, Namespace, Name string
	NamespaceLabels              map[string]string
	User                         authenticationv1.UserInfo
	// Authorizer answers the questions of CEL expressions.
	Authorizer authorizer.AuthorizerFunc
	DryRun     bool
	Options    runtime.Object
	// Object is nil for a delete, and Old for a create. Neither is changed.
	Object, Old codec.Object
	Warn        func(warnings ...string)
}

// A Version is one under which a webhook can be shown the objects.
type Version struct {
	Resource schema.GroupVersionResource
	Type     *codec.Type
	// Convert returns an object of any of the review's versions in this one.
	Convert func(codec.Object) (codec.Object, error)
}

// A Chain is a cluster's admission webhooks, in the order in which they are called. It is immutable.
type Chain struct {
	mutating, validating []*hook
	resources            sets.Set[string] // that any rule names
}

// NewChain takes configurations that are sorted by name.
func NewChain(mutating []*registrationv1.MutatingWebhookConfiguration, validating []*registrationv1.ValidatingWebhookConfiguration) *Chain {
	c := &Chain{resources: sets.New[string]()}
	for _, configuration := range mutating {
		for _, w := range configuration.Webhooks {
			h := c.newHook(commonPart(w))
			h.reinvoked = ptr.Deref(w.ReinvocationPolicy, "") == registrationv1.IfNeededReinvocationPolicy
			c.mutating = append(c.mutating, h)
		}
	}
	for _, configuration := range validating {
		for _, w := range configuration.Webhooks {
			c.validating = append(c.validating, c.newHook(w))
		}
	}
	return c
}

func (c *Chain) newHook(w registrationv1.ValidatingWebhook) *hook {
	for _, rule := range w.Rules {
		for _, path := range rule.Resources {
			resource, _, _ := strings.Cut(path, "/")
			c.resources.Insert(resource)
		}
	}
	return newHook(w)
}

// Concerns says whether any webhook might want to see a resource.
func (c *Chain) Concerns(resource string) bool {
	return len(c.resources) > 0 && (c.resources.Has(resource) || c.resources.Has("*"))
}

// Mutate returns the review's object as the mutating webhooks leave it: the same one if none changed it.
func (c *Chain) Mutate(review *Review) (codec.Object, error) {
	r := *review
	lastSeen := make([]codec.Object, len(c.mutating))
	for round := range 2 {
		for i, h := range c.mutating {
			if round > 0 && (!h.reinvoked || lastSeen[i] == nil || lastSeen[i] == r.Object) {
				continue
			}
			called, err := h.admit(&r, true)
			if err != nil {
				return nil, err
			}
			if called {
				lastSeen[i] = r.Object
			}
		}
	}
	return r.Object, nil
}

// Validate calls every validating webhook that matches, and returns the first refusal.
func (c *Chain) Validate(r *Review) error {
	var first error
	for _, h := range c.validating {
		if _, err := h.admit(r, false); first == nil {
			first = err
		}
	}
	return first
}

// A callFailure is a webhook that gave no verdict, which its failure policy may forgive.
type callFailure struct{ error }

// admit calls the webhook if it matches, and lets a mutating one replace the review's object.
func (h *hook) admit(r *Review, mutating bool) (called bool, err error) {
	shown, err := h.match(r)
	if shown == nil {
		return false, err
	}
	response, err := h.call(r.Caller, shown)
	if err == nil && mutating {
		err = h.patch(r, shown, response)
	}
	if failure := (callFailure{}); errors.As(err, &failure) {
		if ptr.Deref(h.FailurePolicy, registrationv1.Fail) == registrationv1.Ignore {
			return true, nil
		}
		return true, apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: %w", h.Name, failure.error))
	}
	return true, err
}
