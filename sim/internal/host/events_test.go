package host

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A cannedWatch answers every request with itself as the body.
type cannedWatch struct {
	frames [][]byte
	// wrapped has the body come as one of the operator's transports would return it.
	wrapped, read bool
}

func (c *cannedWatch) RoundTrip(*http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: c}
	if c.wrapped {
		response.Body = io.NopCloser(c)
	}
	return response, nil
}

func (c *cannedWatch) Next() (frame []byte, _ error) {
	if len(c.frames) == 0 {
		return nil, io.EOF
	}
	frame, c.frames = c.frames[0], c.frames[1:]
	return frame, nil
}

func (c *cannedWatch) Read(p []byte) (int, error) {
	c.read = true
	frame, err := c.Next()
	n := copy(p, frame)
	if n < len(frame) {
		c.frames = append([][]byte{frame[n:]}, c.frames...)
	}
	return n, err
}

func (*cannedWatch) Close() error { return nil }

func widgetFrame(event watch.EventType, rest string) []byte {
	return codec.JSON.Frame(event, []byte(`{"apiVersion":"`+apis.GroupVersion.String()+`","kind":"Widget",`+rest+`}`))
}

// eventsOf watches Widgets as controller-runtime's cache does.
func eventsOf(g gomega.Gomega, client *http.Client, example runtime.Object) (events []watch.Event) {
	config := ConfigFor("test", nil)
	typed, err := apiutil.RESTClientForGVK(apis.GroupVersion.WithKind("Widget"), false, false, config, serializer.NewCodecFactory(apis.NewScheme()), client)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	source := &toolscache.ListWatch{WatchFuncWithContext: func(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
		return typed.Get().Resource("widgets").Watch(ctx)
	}}
	if _, ok := example.(runtime.Unstructured); ok {
		untyped, err := dynamic.NewForConfigAndClient(config, client)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		source.WatchFuncWithContext = untyped.Resource(apis.GroupVersion.WithResource("widgets")).Watch
	}
	started, err := watchFrames(context.Background(), source, metav1.ListOptions{}, example)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	for event := range started.ResultChan() {
		events = append(events, event)
	}
	return events
}

func TestTakenFramesGiveTheEventsThatClientGoGives(t *testing.T) {
	expired := codec.JSON.Frame(watch.Error, []byte(`{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","reason":"Expired","code":410}`))
	for name, frames := range map[string][][]byte{
		"a life": {
			widgetFrame(watch.Added, `"metadata":{"name":"a","creationTimestamp":"2000-01-01T00:00:00Z"},"spec":{"replicas":2}`),
			widgetFrame(watch.Modified, `"metadata":{"name":"a","labels":{}},"spec":{"Replicas":3,"unknown":[1,1.5,null]}`),
			widgetFrame(watch.Bookmark, `"metadata":{"resourceVersion":"7"}`),
			widgetFrame(watch.Deleted, `"metadata":{"name":"a"}`),
		},
		"an object like a frame":         {widgetFrame(watch.Added, `"metadata":{"annotations":{"type":"x","object":"}\n"}}`)},
		"an expiry":                      {expired},
		"a value that its field refuses": {widgetFrame(watch.Added, `"spec":{"replicas":99999999999}`), widgetFrame(watch.Added, `"spec":{}`)},
	} {
		t.Run(name, func(t *testing.T) {
			g := gomega.NewWithT(t)
			for _, example := range []runtime.Object{&apis.Widget{}, &unstructured.Unstructured{}} {
				plain, taken := &cannedWatch{frames: frames}, &cannedWatch{frames: frames}
				want := eventsOf(g, &http.Client{Transport: plain}, example)
				g.Expect(want).NotTo(gomega.BeEmpty())
				g.Expect(eventsOf(g, takingFrames(&http.Client{Transport: taken}), example)).To(gomega.Equal(want))
				g.Expect(plain.read).To(gomega.BeTrue())
				g.Expect(taken.read).To(gomega.BeFalse())
			}
		})
	}
}

func TestFramesStayWithAClientThatWrapsOrTimesItsBodies(t *testing.T) {
	g, frames := gomega.NewWithT(t), [][]byte{widgetFrame(watch.Added, `"spec":{}`)}
	wrapped, timed := &cannedWatch{frames: frames, wrapped: true}, &cannedWatch{frames: frames}
	g.Expect(eventsOf(g, takingFrames(&http.Client{Transport: wrapped}), &apis.Widget{})).To(gomega.HaveLen(1))
	g.Expect(eventsOf(g, takingFrames(&http.Client{Transport: timed, Timeout: time.Hour}), &apis.Widget{})).To(gomega.HaveLen(1))
	g.Expect(wrapped.read).To(gomega.BeTrue())
	g.Expect(timed.read).To(gomega.BeTrue())
}
