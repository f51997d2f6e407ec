package apiserver

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// admissionView lets admission and the authorizer read the cluster.
type admissionView struct{ server *Server }

func (v admissionView) Get(resource schema.GroupResource, namespace, name string) (kinds.Object, bool) {
	return v.server.object(resource, namespace, name)
}

func (v admissionView) List(resource schema.GroupResource, namespace string) []kinds.Object {
	return v.server.objects(resource, namespace)
}

func newChain(mutating, validating []kinds.Object) *webhook.Chain {
	return webhook.NewChain(typed[*registrationv1.MutatingWebhookConfiguration](mutating), typed[*registrationv1.ValidatingWebhookConfiguration](validating))
}

// admit is the mutating phase of a create, for which old is nil, or of an update.
func (c *call) admit(obj, old kinds.Object) (kinds.Object, error) {
	operation := admissionv1.Update
	if old == nil {
		operation = admissionv1.Create
		if err := c.checkRoom(); err != nil {
			return nil, err
		}
	}
	if err := c.runPlugins(obj, old); err != nil {
		return nil, err
	}
	mutated, err := c.runMutators(obj, old)
	if hooks := c.server.hooks.Load(); err == nil && c.reviewedBy(hooks) {
		mutated, err = hooks.Mutate(c.review(operation, mutated, old))
	}
	if err != nil {
		return nil, err
	}
	if mutated != obj {
		ownership.CopyEntries(mutated, obj)
		c.dropDuplicateOwners(mutated)
		if err := c.runPlugins(mutated, old); err != nil {
			return nil, err
		}
	}
	return mutated, c.preventEscalation(mutated, old)
}

// reviewedBy leaves out the server's own writes, which nothing would try again.
func (c *call) reviewedBy(hooks *webhook.Chain) bool {
	return hooks.Concerns(c.kind.Resource) && c.by != self
}

func (c *call) runPlugins(obj, old kinds.Object) error {
	if c.subresource != "" {
		return nil
	}
	return c.server.state.Admit(obj, old)
}

// approve is the validating phase.
func (c *call) approve(operation admissionv1.Operation, obj, old kinds.Object) error {
	if err := c.server.state.Approve(c.subresource, obj, old); err != nil {
		return err
	}
	if err := c.enforcePodSecurity(operation, obj, old); err != nil {
		return err
	}
	if err := c.submit(operation, obj, old); err != nil {
		return err
	}
	return c.chargeQuotas(operation, obj, old)
}

// submit shows a write to the policies, and then to the validating webhooks.
func (c *call) submit(operation admissionv1.Operation, obj, old kinds.Object) error {
	hooks, policies := c.server.hooks.Load(), c.policies()
	if !c.reviewedBy(hooks) && len(policies) == 0 {
		return nil
	}
	if c.subresource == "scale" {
		obj, old = c.scaleOf(obj), c.scaleOf(old)
	}
	review := c.review(operation, obj, old)
	if err := policies.Validate(review, admissionView{c.server}); err != nil {
		return err
	}
	return hooks.Validate(review)
}

func (c *call) admitDelete(old kinds.Object) error {
	immortal := []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
	if c.family.name == namespaces && slices.Contains(immortal, c.name) {
		return apierrors.NewForbidden(namespaces, c.name, errors.New("this namespace may not be deleted"))
	}
	if c.subresource != "" {
		return nil
	}
	if hooks := c.server.hooks.Load(); c.reviewedBy(hooks) {
		if _, err := hooks.Mutate(c.review(admissionv1.Delete, nil, old)); err != nil {
			return err
		}
	}
	return c.approve(admissionv1.Delete, nil, old)
}

// checkRoom refuses a new object whose namespace is missing, or whose namespace or CRD is being deleted.
func (c *call) checkRoom() error {
	if c.custom != nil && c.server.terminating(c.family) != nil {
		return apierrors.NewForbidden(c.resource(), c.name, errors.New("create not allowed while custom resource definition is terminating"))
	}
	if c.namespace == "" {
		return nil
	}
	namespace, ok := c.server.object(namespaces, "", c.namespace)
	if !ok {
		return apierrors.NewNotFound(namespaces, c.namespace)
	}
	if namespace.(*corev1.Namespace).Status.Phase != corev1.NamespaceTerminating {
		return nil
	}
	err := apierrors.NewForbidden(c.resource(), c.name, fmt.Errorf("unable to create new content in namespace %s because it is being terminated", c.namespace))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: corev1.NamespaceTerminatingCause, Message: fmt.Sprintf("namespace %s is being terminated", c.namespace), Field: "metadata.namespace",
	}}
	return err
}

// review describes the call to webhooks and policies.
func (c *call) review(operation admissionv1.Operation, obj, old kinds.Object) *webhook.Review {
	r := &webhook.Review{
		Caller: c.server.caller, Operation: operation, Subresource: c.subresource, Namespace: c.namespace, Name: c.name,
		User: c.user().UserInfo, Authorizer: c.authorizer(), DryRun: c.dryRun, Options: c.options(operation), Object: obj, Old: old, Warn: c.warn,
		Versions: []webhook.Version{c.asVersion(c.endpoint)},
	}
	if c.ofCollection {
		r.Name = ""
	}
	for _, e := range c.family.versions {
		if _, ok := e.subresource(c.subresource); ok && e != c.endpoint && e.served() {
			r.Versions = append(r.Versions, c.asVersion(e))
		}
	}
	if namespace, ok := c.server.object(namespaces, "", c.namespace); ok {
		r.NamespaceLabels = namespace.GetLabels()
	}
	return r
}

func (c *call) asVersion(e *endpoint) webhook.Version {
	through, _ := e.subresource(c.subresource)
	convert := func(obj kinds.Object) (kinds.Object, error) {
		if through.typ != e.typ {
			return obj, nil
		}
		return c.server.convert(obj, e)
	}
	return webhook.Version{Resource: e.kind.GVR(), Type: through.typ, Convert: convert}
}

func (c *call) options(operation admissionv1.Operation) runtime.Object {
	var dryRun []string
	var manager, validation string
	if c.request != nil {
		dryRun, manager, validation = c.request.Query["dryRun"], c.request.Query.Get("fieldManager"), c.request.Query.Get("fieldValidation")
	}
	kind := func(name string) metav1.TypeMeta { return metav1.TypeMeta{Kind: name, APIVersion: "meta.k8s.io/v1"} }
	switch operation {
	case admissionv1.Create:
		return &metav1.CreateOptions{TypeMeta: kind("CreateOptions"), DryRun: dryRun, FieldManager: manager, FieldValidation: validation}
	case admissionv1.Update:
		return &metav1.UpdateOptions{TypeMeta: kind("UpdateOptions"), DryRun: dryRun, FieldManager: manager, FieldValidation: validation}
	}
	options := *c.deletion
	options.TypeMeta = kind("DeleteOptions")
	return &options
}

// admitAction runs all of admission on the body of a binding, an eviction or a token request.
func (c *call) admitAction(body kinds.Object) (kinds.Object, error) {
	body, err := c.admit(body, nil)
	if err != nil {
		return nil, err
	}
	return body, c.approve(admissionv1.Create, body, nil)
}
