package apiserver_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	podsPath = "/api/v1/namespaces/default/pods"
	guardAll = `{"metadata":{"name":"guard"},"webhooks":[{"name":"guard.example.com","admissionReviewVersions":["v1"],"sideEffects":"None",
		"timeoutSeconds":2,"clientConfig":{"url":"https://guard.example.com/"},
		"rules":[{"operations":["*"],"apiGroups":[""],"apiVersions":["v1"],"resources":["configmaps"]}]}]}`
	guards = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
)

func servedBy(handler http.HandlerFunc) apiserver.Config {
	return apiserver.Config{Webhook: func(string) http.Handler { return handler }}
}

func TestAWebhookThatIgnoresItsContextTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		c := newCluster(servedBy(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Hour) }))
		g.Expect(c.try("POST", guards, guardAll).Err).NotTo(HaveOccurred())
		start := time.Now()
		g.Expect(c.try("POST", configMaps, `{"metadata":{"name":"a"}}`).Err).To(MatchError(ContainSubstring("context deadline exceeded")))
		g.Expect(time.Since(start)).To(Equal(2 * time.Second))
		time.Sleep(time.Hour)
	})
}

var _ = Describe("Admission", func() {
	It("is told who writes, and no name for an object that goes with its collection", func() {
		var seen []*admissionv1.AdmissionRequest
		c := newCluster(servedBy(func(w http.ResponseWriter, r *http.Request) {
			var review admissionv1.AdmissionReview
			_ = json.NewDecoder(r.Body).Decode(&review)
			seen, review.Response = append(seen, review.Request), &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
			_ = json.NewEncoder(w).Encode(review)
		}))
		c.createConfigMap("a")
		c.createConfigMap("b")
		c.do("POST", guards, guardAll)
		by := apiserver.Writer{User: "system:serviceaccount:kube-system:namespace-controller"}
		Expect(c.DeleteInCollection(by, c.resource("", "ConfigMap"), "default", "a", metav1.DeleteOptions{})).To(Succeed())
		c.do("DELETE", configMaps, "")
		Expect(seen).To(HaveExactElements(
			HaveField("UserInfo.Groups", []string{"system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"}),
			HaveField("UserInfo.Username", "admin")))
		Expect(seen).To(HaveEach(HaveField("Name", "")))
	})

	It("is shown the managedFields of a stale update, which is refused only afterwards", func() {
		var seen corev1.ConfigMap
		c := newCluster(servedBy(func(w http.ResponseWriter, r *http.Request) {
			var review admissionv1.AdmissionReview
			_ = json.NewDecoder(r.Body).Decode(&review)
			_ = json.Unmarshal(review.Request.Object.Raw, &seen)
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
			_ = json.NewEncoder(w).Encode(review)
		}))
		version := c.createConfigMap("a").ResourceVersion
		update := func(version string) *apiserver.Response {
			return c.try("PUT", configMaps+"/a?fieldManager=late", `{"metadata":{"name":"a","resourceVersion":"`+version+`"},"data":{"a":"2"}}`)
		}
		Expect(update("1").Code).To(Equal(http.StatusConflict))
		Expect(update("0" + version).Object.GetManagedFields()).To(ContainElement(HaveField("Manager", "late")))
		c.do("POST", "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", guardAll)
		Expect(update("1").Code).To(Equal(http.StatusConflict))
		Expect(seen.ManagedFields).To(ContainElement(HaveField("Manager", "late")))
	})

	It("lets a mutator change its kinds while it is there, and defaults the result", func() {
		c := newCluster(apiserver.Config{})
		create := func() []corev1.Container {
			return c.do("POST", podsPath, `{"metadata":{"generateName":"a"},"spec":{"containers":[{"name":"app","image":"app"}]}}`).Object.(*corev1.Pod).Spec.Containers
		}
		remove := c.AddMutator(apiserver.Mutator{Kinds: []schema.GroupKind{{Kind: "Pod"}}, Mutate: func(obj, _ kinds.Object) {
			spec := &obj.(*corev1.Pod).Spec
			spec.Containers = append(spec.Containers, corev1.Container{Name: "proxy", Image: "proxy:1"})
		}})
		c.createConfigMap("untouched")
		Expect(create()).To(HaveExactElements(HaveField("Name", "app"), HaveField("ImagePullPolicy", corev1.PullIfNotPresent)))
		remove()
		Expect(create()).To(HaveLen(1))
	})
})
