package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A Caller delivers a request to the webhook at its URL, whose certificate the bundle vouches for.
// A webhook behind a Service has the URL https://NAME.NAMESPACE.svc:PORT/PATH.
type Caller func(request *http.Request, caBundle []byte) (*http.Response, error)

// AnyCertificate is the bundle of an APIService that asks for its server not to be verified.
const AnyCertificate = "insecureSkipTLSVerify"

// InProcess returns a Caller that goes by the path alone. A nil handler refuses the connection.
func InProcess(handlerFor func(path string) http.Handler) Caller {
	return func(request *http.Request, _ []byte) (*http.Response, error) {
		var handler http.Handler
		if handlerFor != nil {
			handler = handlerFor(request.URL.Path)
		}
		if handler == nil {
			return nil, errors.New("connect: connection refused")
		}
		return serve(handler, request)
	}
}

// serve gives up when the request's time is over. A handler that ignores its context then runs on, unheard.
func serve(handler http.Handler, request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	var returned bool
	var panicked any
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() { panicked = recover() }()
		handler.ServeHTTP(recorder, request)
		returned = true
	}()
	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-ended:
	}
	if panicked != nil {
		panic(panicked)
	}
	if !returned {
		return nil, io.EOF
	}
	return recorder.Result(), request.Context().Err()
}

// An address is where a webhook listens.
type address struct {
	url      string
	caBundle []byte
}

func serviceURL(namespace, name string, port *int32, path *string) string {
	const httpsPort = 443
	host := fmt.Sprintf("%s.%s.svc:%d", name, namespace, ptr.Deref(port, httpsPort))
	return (&url.URL{Scheme: "https", Host: host, Path: ptr.Deref(path, "/")}).String()
}

type reviewKey struct{}

// ReviewOf returns what the body of a call to an admission webhook decodes to, or nil. It must not be changed.
func ReviewOf(request *http.Request) *admissionv1.AdmissionReview {
	review, _ := request.Context().Value(reviewKey{}).(*admissionv1.AdmissionReview)
	return review
}

// post sends a review, and decodes the one that comes back.
func (call Caller) post(to address, timeout time.Duration, review, answer any) error {
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), reviewKey{}, review), timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(codec.MarshalJSON(review)))
	if err != nil {
		return err
	}
	// envtest writes URLs with two slashes before the path, and the real server's client drops one.
	request.URL.Path = "/" + strings.TrimLeft(request.URL.Path, "/")
	request.Header.Set("Content-Type", "application/json")
	response, err := call(request, to.caBundle)
	if err != nil {
		return fmt.Errorf("Post %q: %w", to.url, err)
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK || response.StatusCode > http.StatusPartialContent {
		return fmt.Errorf("%s answered with status %d", to.url, response.StatusCode)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
