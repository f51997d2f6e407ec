package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/server"
)

func statsAPI(port uint16) client.Object {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": map[string]any{"name": "v1.stats.example.com"},
		"spec": map[string]any{
			"group": "stats.example.com", "version": "v1", "groupPriorityMinimum": 10, "versionPriority": 10, "insecureSkipTLSVerify": true,
			"service": map[string]any{"namespace": "default", "name": "stats", "port": int64(port)},
		},
	}}
}

var _ = Describe("A served cluster's APIService", func() {
	It("reaches a server on loopback through an ExternalName, and breaks discovery when that stops", func(ctx SpecContext) {
		extension := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`{"resources":[{"name":"counters","kind":"Counter","verbs":["get"]}]}`))
		}))
		DeferCleanup(extension.Close)
		config, address := start(bare()).Config(), netip.MustParseAddrPort(extension.Listener.Addr().String())
		c := connect(config)
		Expect(c.Create(ctx, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "stats"},
			Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: address.Addr().String()},
		})).To(Succeed())
		Expect(c.Create(ctx, statsAPI(address.Port()))).To(Succeed())
		d := discovery.NewDiscoveryClientForConfigOrDie(config)
		Eventually(d.ServerPreferredResources).Should(ContainElement(HaveField("APIResources", ConsistOf(HaveField("Kind", "Counter")))))
		extension.Close()
		_, err := d.ServerPreferredResources()
		Expect(err).To(MatchError(discovery.IsGroupDiscoveryFailedError, "a failed group"))
	})

	It("keeps a namespace from going while it is not available", func(ctx SpecContext) {
		c, service := connect(start(server.Options{}).Config()), statsAPI(443)
		Expect(c.Create(ctx, service)).To(Succeed())
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(ctx, c)}}
		Expect(c.Delete(ctx, namespace)).To(Succeed())
		get := func() (*corev1.Namespace, error) {
			return namespace, c.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
		}
		Eventually(get).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "DiscoveryFailed"))))
		Expect(c.Delete(ctx, service)).To(Succeed())
		Eventually(func() error { _, err := get(); return err }).Should(MatchError(apierrors.IsNotFound, "404"))
	})
})
