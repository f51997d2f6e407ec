package host

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
)

// An admitted write is all that either side of a webhook's call gets to see.
type admitted struct {
	Request  admission.Request
	Object   codec.Object
	Warnings []string
	Err      error
}

// admitThrough shows an update of a ConfigMap to a mutating webhook, which answers as told.
func admitThrough(serve func(http.Handler, http.ResponseWriter, *http.Request), version string, answer admission.HandlerFunc) (got admitted) {
	hook := &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		got.Request.AdmissionRequest = *request.DeepCopy()
		return answer(ctx, request)
	})}
	typ := &codec.Type{GVK: corev1.SchemeGroupVersion.WithKind("ConfigMap"), New: func() codec.Object { return &corev1.ConfigMap{} }, Default: func(codec.Object) {}}
	all := []string{"*"}
	chain := webhook.NewChain([]*registrationv1.MutatingWebhookConfiguration{{Webhooks: []registrationv1.MutatingWebhook{{
		Name: "hook", ClientConfig: registrationv1.WebhookClientConfig{URL: ptr.To("https://hook.test/")}, AdmissionReviewVersions: []string{version},
		NamespaceSelector: &metav1.LabelSelector{}, ObjectSelector: &metav1.LabelSelector{},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.OperationAll}, Rule: registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
		}},
	}}}}, nil)
	got.Object, got.Err = chain.Mutate(&webhook.Review{
		Caller: webhook.InProcess(func(string) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(hook, w, r) })
		}),
		Operation: admissionv1.Update, Namespace: "default", Name: "a", Options: &metav1.UpdateOptions{FieldManager: "kubectl"},
		Versions: []webhook.Version{{Resource: corev1.SchemeGroupVersion.WithResource("configmaps"), Type: typ, Convert: func(obj codec.Object) (codec.Object, error) { return obj, nil }}},
		User:     authenticationv1.UserInfo{Username: "user", Groups: []string{"system:masters"}},
		Object:   &corev1.ConfigMap{Data: map[string]string{"a": "<new>"}}, Old: &corev1.ConfigMap{Data: map[string]string{"a": "old"}},
		Warn: func(warnings ...string) { got.Warnings = append(got.Warnings, warnings...) },
	})
	return got
}

func TestAWebhookSeesAndSaysWhatItWouldOverHTTP(t *testing.T) {
	for name, answer := range map[string]admission.HandlerFunc{
		"a warning": func(context.Context, admission.Request) admission.Response {
			return admission.Allowed("").WithWarnings("mind")
		},
		"a denial": func(context.Context, admission.Request) admission.Response { return admission.Denied("no") },
		"an error": func(context.Context, admission.Request) admission.Response {
			return admission.Errored(http.StatusInternalServerError, errors.New("broken"))
		},
		"a panic": func(context.Context, admission.Request) admission.Response { panic("broken") },
		"a patch, after writing over the request": func(_ context.Context, request admission.Request) admission.Response {
			defer clear(request.Object.Raw)
			return admission.PatchResponseFromRaw(request.Object.Raw, []byte(`{"data":{"b":"patched"}}`))
		},
	} {
		for _, version := range []string{"v1", "v1beta1"} {
			t.Run(name+" in "+version, func(t *testing.T) {
				g, want := gomega.NewWithT(t), admitThrough(http.Handler.ServeHTTP, version, answer)
				g.Expect(want.Request.Name).To(gomega.Equal("a"))
				g.Expect(admitThrough(serveReview, version, answer)).To(gomega.Equal(want))
			})
		}
	}
}

func TestAWebhookThatWantsTheHTTPRequestGetsIt(t *testing.T) {
	var path string
	admitThrough(func(hook http.Handler, w http.ResponseWriter, r *http.Request) {
		hook.(*admission.Webhook).WithContextFunc = func(ctx context.Context, r *http.Request) context.Context {
			path = r.URL.Path
			return ctx
		}
		serveReview(hook, w, r)
	}, "v1", func(context.Context, admission.Request) admission.Response { return admission.Allowed("") })
	gomega.NewWithT(t).Expect(path).To(gomega.Equal("/"))
}
