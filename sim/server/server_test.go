package server_test

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/reconsim/reconsim/sim/server"
)

var _ = Describe("A server", func() {
	It("listens on loopback, and wants its own token and certificate", func(ctx SpecContext) {
		config, other := start(bare()).Config(), start(bare()).Config()
		Expect(config.Host).To(HavePrefix("https://127.0.0.1:"))
		list := func(token string, authority []byte) error {
			changed := *config
			changed.BearerToken, changed.CAData = token, authority
			_, err := kubernetes.NewForConfigOrDie(&changed).CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
			return err
		}
		Expect(list(config.BearerToken, config.CAData)).To(Succeed())
		Expect(list("", config.CAData)).To(MatchError(apierrors.IsUnauthorized, "401"))
		Expect(list(other.BearerToken, config.CAData)).To(MatchError(apierrors.IsUnauthorized, "401"))
		Expect(list(config.BearerToken, other.CAData)).To(MatchError(ContainSubstring("certificate")))
	})

	It("refuses a body over 3 MiB", func(ctx SpecContext) {
		obj := configMap("default", "large")
		obj.Data = map[string]string{"a": strings.Repeat("x", 3<<20)}
		Expect(connect(start(bare()).Config()).Create(ctx, obj)).To(MatchError(apierrors.IsRequestEntityTooLargeError, "413"))
	})

	It("describes its kinds, custom ones too, in both OpenAPI versions", func() {
		d := discovery.NewDiscoveryClientForConfigOrDie(start(server.Options{CRDs: []string{"testdata"}}).Config())
		paths, err := d.OpenAPIV3().Paths()
		Expect(err).NotTo(HaveOccurred())
		Expect(paths["apis/example.com/v2"].Schema("application/json")).To(ContainSubstring(`"count":{"type":"integer"}`))
		Expect(paths["apis/apps/v1"].Schema("application/json")).To(ContainSubstring(`"x-kubernetes-patch-merge-key":"containerPort"`))
		Expect(d.OpenAPISchema()).To(HaveField("Definitions.AdditionalProperties", ContainElement(HaveField("Name", "com.example.v1.Gadget"))))
	})

	It("runs the built-in controllers", func(ctx SpecContext) {
		c, labels := connect(start(server.Options{}).Config()), map[string]string{"app": "web"}
		web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web"}, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}}},
		}}
		Expect(c.Create(ctx, web)).To(Succeed())
		Eventually(func() (int32, error) {
			err := c.Get(ctx, client.ObjectKeyFromObject(web), web)
			return web.Status.ReadyReplicas, err
		}).Should(BeEquivalentTo(1))
	})

	It("holds its port, and ends its watches when it stops", func(ctx SpecContext) {
		s := start(bare())
		w, err := connect(s.Config()).Watch(ctx, &corev1.ConfigMapList{})
		Expect(err).NotTo(HaveOccurred())
		address, _ := url.Parse(s.Config().Host)
		port, _ := strconv.Atoi(address.Port())
		Expect(server.Start(server.Options{Port: port})).Error().To(MatchError(ContainSubstring("choose another port")))
		Expect(s.Stop()).To(Succeed())
		Eventually(w.ResultChan()).Should(BeClosed())
	})

	It("calls no webhook behind a Service, and says what to do", func(ctx SpecContext) {
		h := hookSet{connect(start(bare()).Config()), "default"}
		hook := h.hook("service", "configmaps", deny)
		hook.ClientConfig = registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: "system", Name: "webhook"}}
		h.install(ctx, &registrationv1.MutatingWebhookConfiguration{}, hook)
		Expect(h.Create(ctx, configMap("default", "x"))).To(MatchError(ContainSubstring("give the webhook a clientConfig.url on 127.0.0.1")))
	})
})

var _ = Describe("The kubeconfig", func() {
	var path string
	var options server.Options
	BeforeEach(func() {
		path, options = filepath.Join(GinkgoT().TempDir(), "kubeconfig"), bare()
		options.Kubeconfig = path
	})
	write := func(text []byte) { Expect(os.WriteFile(path, text, 0o644)).To(Succeed()) } //nolint:gosec // the mode that a user's own file may have
	stale := func() []byte {
		s := start(bare())
		Expect(s.Stop()).To(Succeed())
		return s.Kubeconfig()
	}

	DescribeTable("is private, works, and goes with its server",
		func(ctx SpecContext, prepare func()) {
			prepare()
			s := start(options)
			Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
			config, err := clientcmd.BuildConfigFromFlags("", path)
			Expect(err).NotTo(HaveOccurred())
			Expect(connect(config).Create(ctx, configMap("default", "x"))).To(Succeed())
			Expect(s.Stop()).To(Succeed())
			Expect(os.ReadDir(filepath.Dir(path))).To(BeEmpty())
		},
		Entry("as a new file", func() {}),
		Entry("in place of an empty file", func() { write(nil) }),
		Entry("in place of a stopped server's", func() { write(stale()) }),
	)

	DescribeTable("never replaces",
		func(contents func() []byte, complaint string) {
			before := contents()
			write(before)
			Expect(server.Start(options)).Error().To(MatchError(And(ContainSubstring(path), ContainSubstring(complaint))))
			Expect(os.ReadFile(path)).To(Equal(before))
		},
		Entry("some other file", func() []byte { return []byte("notes\n") }, "left alone"),
		Entry("another cluster's", func() []byte { return []byte(strings.ReplaceAll(string(stale()), "reconsim", "production")) }, "left alone"),
		Entry("one of ours that was added to", func() []byte {
			return []byte(strings.Replace(string(stale()), "users:\n", "users:\n- {name: me, user: {}}\n", 1))
		}, "left alone"),
		Entry("a running server's", func() []byte { return start(bare()).Kubeconfig() }, "is running"),
	)

	It("stays if someone replaced it meanwhile", func() {
		s := start(options)
		write([]byte("notes\n"))
		Expect(s.Stop()).To(Succeed())
		Expect(path).To(BeARegularFile())
	})
})

var _ = Describe("An Environment", func() {
	It("installs a suite's CRDs and webhooks as envtest does", func(ctx SpecContext) {
		env := &server.Environment{
			CRDDirectoryPaths: []string{"testdata"}, ErrorIfCRDPathMissing: true, BinaryAssetsDirectory: "unused",
			WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{"testdata/webhooks.yaml"}},
		}
		config, err := env.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)
		Expect(env.CRDs).To(HaveLen(1))
		serveWebhook(env.WebhookInstallOptions, "/validate", verdict(deny).handler())
		Eventually(connect(config).Create).WithArguments(ctx, configMap("default", "x")).Should(MatchError(ContainSubstring("denied the request")))
		Expect(env.Start()).Error().To(MatchError(ContainSubstring("running already")))
	})

	It("leaves nothing running when a CRD is missing", func() {
		env := &server.Environment{CRDDirectoryPaths: []string{"missing"}, ErrorIfCRDPathMissing: true}
		Expect(env.Start()).Error().To(MatchError(ContainSubstring("missing")))
		Expect(discovery.NewDiscoveryClientForConfigOrDie(env.Config).ServerVersion()).Error().To(HaveOccurred())
	})
})

func serveWebhook(options envtest.WebhookInstallOptions, path string, handler http.Handler) {
	s := webhook.NewServer(webhook.Options{Host: options.LocalServingHost, Port: options.LocalServingPort, CertDir: options.LocalServingCertDir})
	s.Register(path, handler)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Start(ctx) }()
	DeferCleanup(func() error {
		cancel()
		return <-stopped
	})
}
