package server_test

import (
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/reconsim/reconsim/sim/server"
)

func TestServer(t *testing.T) {
	log.SetLogger(logr.Discard())
	if err := apiextensionsv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Server")
}

// actsAsTheRealServer holds the specs that the conformance build also runs on a real kube-apiserver.
func actsAsTheRealServer(start func() *rest.Config) {
	var c client.WithWatch
	BeforeAll(func() { c = connect(start()) })
	connected := func() client.WithWatch { return c }
	Describe("with admission webhooks", func() { admissionSpecs(connected) })
	Describe("with a CRD created at run time", func() { definitionSpecs(connected) })
}

var _ = Describe("The simulated API server", Ordered, ContinueOnFailure, func() {
	actsAsTheRealServer(func() *rest.Config { return start(bare()).Config() })
})

func bare() server.Options {
	return server.Options{DisableBuiltins: server.Builtins()}
}

func start(options server.Options) *server.Server {
	GinkgoHelper()
	s, err := server.Start(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(s.Stop)
	return s
}

func connect(config *rest.Config) client.WithWatch {
	GinkgoHelper()
	c, err := client.NewWithWatch(config, client.Options{})
	Expect(err).NotTo(HaveOccurred())
	return c
}

func newNamespace(ctx SpecContext, c client.Client) string {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "spec-"}}
	Expect(c.Create(ctx, namespace)).To(Succeed())
	return namespace.Name
}

func configMap(namespace, name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}
