package kinds

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

type (
	mutatingWebhooks   = admissionv1.MutatingWebhookConfiguration
	validatingWebhooks = admissionv1.ValidatingWebhookConfiguration
)

var mutatingWebhookConfiguration = define(definition[*mutatingWebhooks]{
	version: admissionv1.SchemeGroupVersion, resource: "mutatingwebhookconfigurations", categories: inExtensions,
	clusterScoped: true, needsVersion: true, anyFinalizers: true,
	defaults: func(m *mutatingWebhooks) {
		for i := range m.Webhooks {
			fillPointer(&m.Webhooks[i].ReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
		}
		defaultWebhooks(mutatingParts(m))
	},
	newGeneration: func(m, old *mutatingWebhooks) bool { return !same(m.Webhooks, old.Webhooks) },
	validate:      func(m *mutatingWebhooks, c *check) { c.webhooks(mutatingParts(m)) },
	columns:       nameAndAge(number("Webhooks", func(m *mutatingWebhooks) int { return len(m.Webhooks) })),
})

var validatingWebhookConfiguration = define(definition[*validatingWebhooks]{
	version: admissionv1.SchemeGroupVersion, resource: "validatingwebhookconfigurations", categories: inExtensions,
	clusterScoped: true, needsVersion: true, anyFinalizers: true,
	defaults:      func(v *validatingWebhooks) { defaultWebhooks(validatingParts(v)) },
	newGeneration: func(v, old *validatingWebhooks) bool { return !same(v.Webhooks, old.Webhooks) },
	validate:      func(v *validatingWebhooks, c *check) { c.webhooks(validatingParts(v)) },
	columns:       nameAndAge(number("Webhooks", func(v *validatingWebhooks) int { return len(v.Webhooks) })),
})

// webhookParts reaches the fields that the two types of webhook share.
type webhookParts struct {
	name                string
	client              admissionv1.WebhookClientConfig
	rules               []admissionv1.RuleWithOperations
	sideEffects         *admissionv1.SideEffectClass
	reviewVersions      []string
	failurePolicy       **admissionv1.FailurePolicyType
	matchPolicy         **admissionv1.MatchPolicyType
	namespaces, objects **metav1.LabelSelector
	timeout             **int32
}

func mutatingParts(m *mutatingWebhooks) []webhookParts {
	parts := make([]webhookParts, len(m.Webhooks))
	for i := range parts {
		w := &m.Webhooks[i]
		parts[i] = webhookParts{w.Name, w.ClientConfig, w.Rules, w.SideEffects, w.AdmissionReviewVersions,
			&w.FailurePolicy, &w.MatchPolicy, &w.NamespaceSelector, &w.ObjectSelector, &w.TimeoutSeconds}
	}
	return parts
}

func validatingParts(v *validatingWebhooks) (parts []webhookParts) {
	for i, w := range v.Webhooks {
		at := &v.Webhooks[i]
		parts = append(parts, webhookParts{w.Name, w.ClientConfig, w.Rules, w.SideEffects, w.AdmissionReviewVersions,
			&at.FailurePolicy, &at.MatchPolicy, &at.NamespaceSelector, &at.ObjectSelector, &at.TimeoutSeconds})
	}
	return parts
}

func defaultWebhooks(webhooks []webhookParts) {
	for _, w := range webhooks {
		fillPointer(w.failurePolicy, admissionv1.Fail)
		fillPointer(w.matchPolicy, admissionv1.Equivalent)
		fillPointer(w.namespaces, metav1.LabelSelector{})
		fillPointer(w.objects, metav1.LabelSelector{})
		fillPointer(w.timeout, 10)
		if w.client.Service != nil {
			fillPointer(&w.client.Service.Port, 443)
		}
		for i := range w.rules {
			fillPointer(&w.rules[i].Scope, admissionv1.AllScopes)
		}
	}
}

func (c *check) webhooks(webhooks []webhookParts) {
	names := nameSet{}
	for i, w := range webhooks {
		at := field.NewPath("webhooks").Index(i)
		c.add(validation.IsFullyQualifiedName(at.Child("name"), w.name)...)
		names.claim(c, at.Child("name"), w.name)
		oneOf(c, at.Child("failurePolicy"), **w.failurePolicy, admissionv1.Fail, admissionv1.Ignore)
		if w.sideEffects == nil {
			c.required(at.Child("sideEffects"), "must specify one of None, NoneOnDryRun")
		}
		if seconds := **w.timeout; seconds < 1 || seconds > 30 {
			c.invalid(at.Child("timeoutSeconds"), seconds, "the timeout value must be between 1 and 30 seconds")
		}
		if (w.client.URL == nil) == (w.client.Service == nil) {
			c.required(at.Child("clientConfig"), "exactly one of url or service is required")
		}
		if len(w.reviewVersions) == 0 {
			c.required(at.Child("admissionReviewVersions"), "must specify one of v1, v1beta1")
		}
	}
}
