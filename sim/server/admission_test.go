package server_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	jsonpatch "gomodules.xyz/jsonpatch/v2"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// listen serves a handler over TLS until the spec ends.
func listen(handler http.Handler) (url *string, caBundle []byte) {
	s := httptest.NewTLSServer(handler)
	DeferCleanup(s.Close)
	return &s.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
}

type verdict func(admission.Request) admission.Response

func (v verdict) handler() http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, r admission.Request) admission.Response { return v(r) })}
}

func deny(r admission.Request) admission.Response {
	return admission.Denied(strings.Join([]string{string(r.Operation), r.Kind.Group, r.Kind.Kind, r.SubResource, r.Name}, ","))
}

// appendMark adds a letter to the annotation "marks".
func appendMark(letter string) verdict {
	return func(r admission.Request) admission.Response {
		var obj metav1.PartialObjectMetadata
		if err := json.Unmarshal(r.Object.Raw, &obj); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/annotations", map[string]string{"marks": obj.Annotations["marks"] + letter}))
	}
}

// A hookSet installs webhooks that see one namespace.
type hookSet struct {
	client.Client
	namespace string
}

func (h hookSet) hook(name, resource string, v verdict) registrationv1.MutatingWebhook {
	url, caBundle := listen(v.handler())
	return registrationv1.MutatingWebhook{
		Name: name + ".example.com", ClientConfig: registrationv1.WebhookClientConfig{URL: url, CABundle: caBundle},
		AdmissionReviewVersions: []string{"v1"}, SideEffects: ptr.To(registrationv1.SideEffectClassNone),
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: h.namespace}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.OperationAll},
			Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{resource}},
		}},
	}
}

// install returns once the hooks are in force, which it tells from one more that refuses Secrets.
func (h hookSet) install(ctx context.Context, configuration client.Object, hooks ...registrationv1.MutatingWebhook) {
	GinkgoHelper()
	data, err := json.Marshal(map[string]any{"metadata": metav1.ObjectMeta{Name: h.namespace}, "webhooks": append(hooks, h.hook("probe", "secrets", deny))})
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(data, configuration)).To(Succeed())
	Expect(h.Create(ctx, configuration)).To(Succeed())
	Eventually(func() error {
		return h.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: "probe"}}, client.DryRunAll)
	}).Should(MatchError(ContainSubstring("denied")))
}

func admissionSpecs(connected func() client.WithWatch) {
	var h hookSet
	var mutating *registrationv1.MutatingWebhookConfiguration
	var validating *registrationv1.ValidatingWebhookConfiguration
	BeforeEach(func(ctx SpecContext) {
		h = hookSet{connected(), newNamespace(ctx, connected())}
		mutating, validating = &registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{}
	})

	It("mutates in order, calls again a hook that asks for it, and gives the changes no owner", func(ctx SpecContext) {
		again := h.hook("a", "configmaps", appendMark("a"))
		again.ReinvocationPolicy = ptr.To(registrationv1.IfNeededReinvocationPolicy)
		h.install(ctx, mutating, again, h.hook("b", "configmaps", appendMark("b")))
		obj := configMap(h.namespace, "x")
		Expect(h.Create(ctx, obj)).To(Succeed())
		Expect(obj.Annotations).To(HaveKeyWithValue("marks", "aba"))
		Expect(obj.ManagedFields).To(BeEmpty())
	})

	It("refuses creates, updates and deletes in the hook's words", func(ctx SpecContext) {
		obj := configMap(h.namespace, "x")
		Expect(h.Create(ctx, obj)).To(Succeed())
		h.install(ctx, validating, h.hook("no", "configmaps", deny))
		Expect(h.Create(ctx, configMap(h.namespace, "y"))).To(MatchError(`admission webhook "no.example.com" denied the request: CREATE,,ConfigMap,,y`))
		Expect(h.Update(ctx, obj)).To(And(MatchError(apierrors.IsForbidden, "403"), MatchError(HaveSuffix("UPDATE,,ConfigMap,,x"))))
		Expect(h.Delete(ctx, obj)).To(MatchError(HaveSuffix("DELETE,,ConfigMap,,x")))
		Expect(h.Create(ctx, configMap(newNamespace(ctx, h), "elsewhere"))).To(Succeed())
	})

	It("follows the object selector and the match conditions", func(ctx SpecContext) {
		hook := h.hook("no", "configmaps", deny)
		hook.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"checked": "yes"}}
		hook.MatchConditions = []registrationv1.MatchCondition{{Name: "bad", Expression: `object.metadata.name.startsWith("bad")`}}
		h.install(ctx, validating, hook)
		create := func(name, checked string) error {
			obj := configMap(h.namespace, name)
			obj.Labels = map[string]string{"checked": checked}
			return h.Create(ctx, obj)
		}
		Expect(create("good", "yes")).To(Succeed())
		Expect(create("bad-1", "no")).To(Succeed())
		Expect(create("bad-2", "yes")).To(MatchError(ContainSubstring("denied")))
	})

	It("follows the failure policy of a hook that is too slow or not trusted", func(ctx SpecContext) {
		slow := h.hook("slow", "configmaps", func(r admission.Request) admission.Response {
			time.Sleep(1200 * time.Millisecond)
			return deny(r)
		})
		slow.TimeoutSeconds, slow.FailurePolicy = ptr.To[int32](1), ptr.To(registrationv1.Ignore)
		untrusted := h.hook("untrusted", "serviceaccounts", deny)
		untrusted.ClientConfig.CABundle = nil
		h.install(ctx, validating, slow, untrusted)
		Expect(h.Create(ctx, configMap(h.namespace, "x"))).To(Succeed())
		Expect(h.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: "x"}})).To(And(
			MatchError(apierrors.IsInternalError, "500"), MatchError(ContainSubstring(`failed calling webhook "untrusted.example.com"`))))
	})

	It("shows a hook the version that it asked for", func(ctx SpecContext) {
		h.install(ctx, validating, h.hook("no", "events", deny))
		event := &eventsv1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: "x"}, EventTime: metav1.NowMicro(), Type: "Normal", Action: "Test", Reason: "Test",
			ReportingController: "example.com/test", ReportingInstance: "test", Regarding: corev1.ObjectReference{Namespace: h.namespace},
		}
		Expect(h.Create(ctx, event)).To(MatchError(HaveSuffix("CREATE,,Event,,x")))
	})

	It("tells subresources from their object", func(ctx SpecContext) {
		h.install(ctx, validating, h.hook("status", "pods/status", deny), h.hook("eviction", "pods/eviction", deny))
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: "x"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "i"}}}}
		Expect(h.Create(ctx, pod)).To(Succeed())
		Expect(h.Status().Update(ctx, pod)).To(MatchError(HaveSuffix("UPDATE,,Pod,status,x")))
		Expect(h.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})).To(MatchError(HaveSuffix("CREATE,policy,Eviction,eviction,x")))
	})
}
