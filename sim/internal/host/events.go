package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// Frames is the body of a watch as the simulated server wrote it.
type Frames interface {
	io.ReadCloser
	// Next waits for the next event's frame, which must not be changed.
	Next() ([]byte, error)
}

// framesKey leads to where a frameTaker leaves the body of a watch.
type framesKey struct{}

// A frameTaker takes the body of a hooked informer's watch in JSON away from client-go, which
// would scan each event nine times. A body that one of the operator's transports has wrapped stays.
type frameTaker struct{ http.RoundTripper }

func takingFrames(client *http.Client) *http.Client {
	if client == nil || client.Transport == nil || client.Timeout != 0 {
		return client // A timeout lasts as long as the body that the client returns.
	}
	taking := *client
	taking.Transport = frameTaker{client.Transport}
	return &taking
}

func (t frameTaker) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if taken, wanted := request.Context().Value(framesKey{}).(*Frames); wanted && err == nil {
		if frames, ok := response.Body.(Frames); ok && response.Header.Get("Content-Type") == runtime.ContentTypeJSON {
			*taken, response.Body = frames, http.NoBody
		}
	}
	return response, err
}

// watchFrames starts a watch of objects like the example, and decodes its events if a frameTaker takes them.
func watchFrames(ctx context.Context, source toolscache.WatcherWithContext, options metav1.ListOptions, example runtime.Object) (watch.Interface, error) {
	var taken Frames
	started, err := source.WatchWithContext(context.WithValue(ctx, framesKey{}, &taken), options)
	if err != nil || taken == nil {
		return started, err
	}
	started.Stop()
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcherWithLogger(klog.FromContext(ctx), eventDecoder{taken, example}, reporter), nil
}

type eventDecoder struct {
	frames  Frames
	example runtime.Object
}

func (d eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	frame, err := d.frames.Next()
	if err != nil {
		return "", nil, err
	}
	verb, data, _ := bytes.Cut(frame[len(`{"type":"`):len(frame)-len("}\n")], []byte(`","object":`))
	var obj runtime.Object = &metav1.Status{}
	if watch.EventType(verb) != watch.Error {
		obj = reflect.New(reflect.TypeOf(d.example).Elem()).Interface().(runtime.Object)
	}
	if err := codec.UnmarshalObject(data, obj); err != nil {
		return "", nil, fmt.Errorf("unable to decode watch event: %w", err)
	}
	if _, untyped := d.example.(runtime.Unstructured); !untyped {
		obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	}
	return watch.EventType(verb), obj, nil
}

func (d eventDecoder) Close() { _ = d.frames.Close() }
