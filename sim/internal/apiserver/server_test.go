package apiserver_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var _ = Describe("Identities", func() {
	generate := func(c *cluster) string {
		obj := c.do("POST", configMaps, `{"metadata":{"generateName":"web-"}}`).Object
		return obj.GetName() + " " + string(obj.GetUID())
	}

	It("follow from the seed, whatever else is written", func() {
		quiet, busy := newCluster(apiserver.Config{Seed: 1}), newCluster(apiserver.Config{Seed: 1})
		busy.createConfigMap("unrelated")
		first := generate(quiet)
		Expect(generate(busy)).To(Equal(first))
		Expect(generate(quiet)).NotTo(Equal(first))
		Expect(generate(newCluster(apiserver.Config{Seed: 2}))).NotTo(Equal(first))
	})

	It("tell an object from the next one of its name, however many creates failed between", func() {
		recreate := func(failures int) *corev1.ConfigMap {
			c := newCluster(apiserver.Config{})
			first := c.createConfigMap("a")
			for range failures {
				Expect(c.try("POST", configMaps, `{"metadata":{"name":"a"}}`).Code).To(Equal(http.StatusConflict))
			}
			c.do("DELETE", configMaps+"/a", "")
			second := c.createConfigMap("a")
			Expect(second.UID).NotTo(Equal(first.UID))
			return second
		}
		Expect(recreate(2).UID).To(Equal(recreate(0).UID))
	})
})

var _ = Describe("Writes in process", func() {
	var c *cluster
	var resource *apiserver.Resource
	by := apiserver.Writer{Manager: "controller", Tag: "tag"}
	BeforeEach(func() {
		c = newCluster(apiserver.Config{})
		resource = c.resource("", "ConfigMap")
	})

	It("are reported in order with their writer, unless they change nothing", func() {
		stored := c.createConfigMap("a")
		same, changed := *stored, *stored
		changed.Data = map[string]string{"a": "2"}
		Expect(c.Update(by, resource, "", &same)).To(BeIdenticalTo(stored))
		Expect(c.Update(by, resource, "", &changed)).NotTo(BeNil())
		Expect(c.Delete(by, resource, "default", "a", metav1.DeleteOptions{})).To(Succeed())
		Expect(c.changes).To(HaveExactElements(
			And(HaveField("Type", watch.Added), HaveField("By.Manager", "tester")),
			And(HaveField("Type", watch.Modified), HaveField("By", by), HaveField("Old", BeIdenticalTo(stored))),
			And(HaveField("Type", watch.Deleted), HaveField("Version", c.Version()), HaveField("Resource", BeIdenticalTo(resource)))))
		Expect(stored.Data).To(HaveKeyWithValue("a", "1"))
	})

	It("can move a version and leave every owner its fields", func() {
		const applied = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"a":"1"}}`
		stale := *c.do("PATCH", configMaps+"/a?fieldManager=operator", applied).Object.(*corev1.ConfigMap)
		Expect(c.Touch(by, resource, "default", "a")).To(BeTrue())
		Expect(c.Touch(by, resource, "default", "a")).To(BeTrue())
		Expect(c.Touch(by, resource, "default", "missing")).To(BeFalse())
		touched := c.do("PATCH", configMaps+"/a?fieldManager=operator", applied).Object
		Expect(c.changes).To(HaveLen(3))
		Expect(touched.GetManagedFields()).To(HaveExactElements(Equal(stale.ManagedFields[0]), HaveField("Manager", "controller")))
		Expect(c.Update(by, resource, "", &stale)).Error().To(MatchError(apierrors.IsConflict, "409"))
	})
})

var _ = Describe("A Pod template with a field that is read back in another form", func() {
	It("keeps its owner and its version when another writer sends it back", func() {
		const templates = "/api/v1/namespaces/default/podtemplates"
		c := newCluster(apiserver.Config{})
		created := c.do("POST", templates, `{"metadata":{"name":"a"},"template":{"spec":{"containers":[{"name":"main","image":"app"}],
			"volumes":[{"name":"a","downwardAPI":{"items":[{"path":"cpu","resourceFieldRef":{"containerName":"main","resource":"limits.cpu"}}]}}]}}}`)
		Expect(c.do("PUT", templates+"/a?fieldManager=other", string(created.Body)).Body).To(MatchJSON(created.Body))
	})
})

var _ = Describe("Webhooks in process", func() {
	var c *cluster
	var handler http.Handler
	BeforeEach(func() {
		definitions, err := apiserver.Load(nil, []string{"testdata/webhooks.yaml"})
		Expect(err).NotTo(HaveOccurred())
		handler = nil
		c = newCluster(apiserver.Config{Definitions: definitions, Webhook: func(path string) http.Handler {
			Expect(path).To(Equal("/validate"))
			return handler
		}})
	})
	allowAfter := func(effect func()) http.Handler {
		return &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
			effect()
			return admission.Allowed("")
		})}
	}

	It("refuse a write while the operator is down, a built-in controller's too", func() {
		obj := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a"}}
		Expect(c.Create(apiserver.Writer{}, c.resource("", "ConfigMap"), obj)).Error().To(MatchError(
			`Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://webhook-service.system.svc:443/validate": connect: connection refused`))
	})

	It("may write to the very object, and the outer patch starts again", func() {
		handler = allowAfter(func() {})
		c.createConfigMap("a")
		handler = allowAfter(func() {
			handler = allowAfter(func() {})
			c.do("PATCH", configMaps+"/a", `{"data":{"inner":"x"}}`)
		})
		Expect(c.do("PATCH", configMaps+"/a", `{"data":{"outer":"x"}}`).Object).To(HaveField("Data", HaveLen(3)))
	})
})

type hub struct{ corev1.ConfigMap }

func (*hub) Hub() {}

type spoke struct{ corev1.ConfigMap }

func (*spoke) ConvertTo(conversion.Hub) error   { return nil }
func (*spoke) ConvertFrom(conversion.Hub) error { return nil }

var _ = Describe("Loading definitions", func() {
	edited := func(from, to string) string {
		text, err := os.ReadFile(filepath.Join(fixtureCRDs, "widgets.yaml"))
		Expect(err).NotTo(HaveOccurred())
		path := filepath.Join(GinkgoT().TempDir(), "crd.yaml")
		Expect(os.WriteFile(path, []byte(strings.ReplaceAll("# A widget.\n"+string(text), from, to)), 0o600)).To(Succeed())
		return path
	}

	It("gives the same definitions for the same contents", func() {
		first, err := apiserver.Load([]string{edited("", "")}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(apiserver.Load([]string{edited("", ""), edited("", "")}, nil)).To(BeIdenticalTo(first))
	})

	DescribeTable("names the file, the line and the fault",
		func(from, to, want string) {
			Expect(apiserver.Load([]string{edited(from, to)}, nil)).Error().To(MatchError(MatchRegexp(want)))
		},
		Entry("a name that is not the plural and the group", "name: widgets.", "name: gadgets.", `crd.yaml:2: .*metadata.name: Invalid value`),
		Entry("a field with no type", "value: {type: string}", "value: {}", `crd.yaml:2: .*\[value\].type: Required value`),
		Entry("a retired version", "k8s.io/v1\n", "k8s.io/v1beta1\n", `crd.yaml:2: .*v1beta1.*use version v1`),
		Entry("no CRD at all", "kind: CustomResourceDefinition", "kind: Widget", `crd.yaml holds no CustomResourceDefinition`),
	)

	It("has a kind with a hub and spokes converted by the webhook", func() {
		scheme := runtime.NewScheme()
		scheme.AddKnownTypeWithName(schema.FromAPIVersionAndKind("example.com/v1", "Widget"), &hub{})
		scheme.AddKnownTypeWithName(schema.FromAPIVersionAndKind("example.com/v2", "Widget"), &spoke{})
		path := edited("  versions:\n", "  versions:\n    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n")
		create := func(schemes ...*runtime.Scheme) error {
			definitions, err := apiserver.Load([]string{path}, nil, schemes...)
			Expect(err).NotTo(HaveOccurred())
			return newCluster(apiserver.Config{Definitions: definitions}).try("POST", strings.Replace(widgets, "v1", "v2", 1),
				`{"apiVersion":"example.com/v2","kind":"Widget","metadata":{"name":"a"}}`).Err
		}
		Expect(create()).To(Succeed())
		Expect(create(scheme)).To(MatchError(HaveSuffix(`/convert": connect: connection refused`)))
	})

	It("refuses two CRDs with one kind", func() {
		Expect(apiserver.Load([]string{edited("", ""), edited("widgets", "others")}, nil)).Error().To(MatchError(ContainSubstring(`"WidgetList" is already in use`)))
	})
})

var _ = DescribeTable("Requests that cannot be served",
	func(method, target string, code int, message string) {
		response := newCluster(apiserver.Config{}).try(method, target, "")
		Expect(response.Code).To(Equal(code))
		Expect(response.Err).To(MatchError(ContainSubstring(message)))
	},
	Entry("exec", "POST", "/api/v1/namespaces/default/pods/p/exec", 501, "does not model pods/exec"),
	Entry("a proxy", "GET", "/api/v1/nodes/n/proxy/stats", 501, "does not model nodes/proxy"),
	Entry("metrics", "GET", "/metrics", 501, "does not model /metrics"),
	Entry("a kind with no CRD", "GET", widgets, 404, "could not find the requested resource"),
	Entry("a create in no namespace", "POST", "/api/v1/configmaps", 405, "does not allow this method"),
	Entry("a list from the future", "GET", configMaps+"?resourceVersion=99999", 504, "Too large resource version"),
)
