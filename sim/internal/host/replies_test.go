package host

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A cannedReply answers every request with itself.
type cannedReply string

func (c cannedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

func clientOf(g gomega.Gomega, build client.NewClientFunc, reply string) client.Client {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(apis.GroupVersion.WithKind("Widget"), meta.RESTScopeNamespace)
	c, err := build(ConfigFor("test", nil), client.Options{Scheme: apis.NewScheme(), Mapper: mapper, HTTPClient: &http.Client{Transport: cannedReply(reply)}})
	g.Expect(err).NotTo(gomega.HaveOccurred())
	return c
}

func TestAHookedClientReadsWhatAPlainOneReads(t *testing.T) {
	head := `{"apiVersion":"` + apis.GroupVersion.String() + `","kind":"Widget",`
	for name, reply := range map[string]string{
		"an object":                      head + `"metadata":{"generation":2,"labels":{"a":"b"},"name":"a"},"spec":{"replicas":2}}`,
		"a value that its field refuses": head + `"metadata":{"name":"a"},"spec":{"replicas":99999999999}}`,
		"no kind":                        `{"metadata":{"name":"a"}}`,
		"another kind":                   `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}`,
		"a failure":                      `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"NotFound","code":404}`,
	} {
		t.Run(name, func(t *testing.T) {
			g, key := gomega.NewWithT(t), client.ObjectKey{Namespace: "default", Name: "a"}
			got, want := &apis.Widget{Spec: apis.WidgetSpec{Replicas: 7}}, &apis.Widget{Spec: apis.WidgetSpec{Replicas: 7}}
			err, wantErr := clientOf(g, newClient, reply).Get(context.Background(), key, got), clientOf(g, client.New, reply).Get(context.Background(), key, want)
			g.Expect([]any{got, err}).To(gomega.Equal([]any{want, wantErr}))
		})
	}
}

func TestOnlyTheHookedClientHasTheDecoder(t *testing.T) {
	g := gomega.NewWithT(t)
	hooked := gomega.ContainElement(gomega.HaveField("Serializer", gomega.BeAssignableToTypeOf(replyDecoder{})))
	g.Expect(compat.Serializers(clientOf(g, newClient, ""))).To(hooked)
	g.Expect(compat.Serializers(clientOf(g, client.New, ""))).NotTo(hooked)
	g.Expect(compat.Serializers(client.NewDryRunClient(clientOf(g, newClient, "")))).To(gomega.BeEmpty())
}
