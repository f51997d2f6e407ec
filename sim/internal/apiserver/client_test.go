package apiserver_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	configMaps  = "/api/v1/namespaces/default/configmaps"
	widgets     = "/apis/example.com/v1/namespaces/default/widgets"
	fixtureCRDs = "../../../fixtures/apis/crds"
)

func TestAPIServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "API server")
}

// A cluster is a server, with short ways to talk to it.
type cluster struct {
	*apiserver.Server
	changes []apiserver.Change
}

func newCluster(config apiserver.Config) *cluster {
	c := &cluster{}
	config.OnChange = func(change apiserver.Change) { c.changes = append(c.changes, change) }
	c.Server = apiserver.New(config)
	return c
}

// request takes the content type of a PATCH from the body's first character, unless it names a field manager.
func request(method, target, body string) *apiserver.Request {
	h := httptest.NewRequest(method, target, strings.NewReader(body))
	h.Header.Set("User-Agent", "tester/1.0")
	switch {
	case method != http.MethodPatch:
	case strings.Contains(target, "fieldManager="):
		h.Header.Set("Content-Type", string(types.ApplyYAMLPatchType))
	case strings.HasPrefix(body, "["):
		h.Header.Set("Content-Type", string(types.JSONPatchType))
	default:
		h.Header.Set("Content-Type", string(types.MergePatchType))
	}
	r, err := apiserver.ParseRequest(h)
	if err != nil {
		panic(err)
	}
	return r
}

func (c *cluster) try(method, target, body string) *apiserver.Response {
	return c.Serve(request(method, target, body))
}

func (c *cluster) do(method, target, body string) *apiserver.Response {
	GinkgoHelper()
	response := c.try(method, target, body)
	Expect(response.Err).NotTo(HaveOccurred())
	return response
}

func (c *cluster) createConfigMap(name string) *corev1.ConfigMap {
	GinkgoHelper()
	return c.do("POST", configMaps, `{"metadata":{"name":"`+name+`"},"data":{"a":"1"}}`).Object.(*corev1.ConfigMap)
}

func (c *cluster) resource(group, kind string) *apiserver.Resource {
	r, _ := c.ResourceFor(schema.GroupKind{Group: group, Kind: kind})
	return r
}

func decodeList(response *apiserver.Response) (names []string, meta metav1.ListInterface) {
	GinkgoHelper()
	var list unstructured.UnstructuredList
	Expect(list.UnmarshalJSON(response.Body)).To(Succeed())
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return names, &list
}

// A frame is a decoded watch event.
type frame struct {
	Type   string
	Object struct {
		Metadata metav1.ObjectMeta
		Code     int
	}
}

func decodeFrame(data []byte) (f frame) {
	GinkgoHelper()
	Expect(json.Unmarshal(data, &f)).To(Succeed())
	return f
}

// drain returns a watch's events as "TYPE name".
func drain(w *apiserver.Watch) (events []string) {
	GinkgoHelper()
	for data := w.Next(); data != nil; data = w.Next() {
		f := decodeFrame(data)
		events = append(events, strings.TrimSpace(f.Type+" "+f.Object.Metadata.Name))
	}
	return events
}
