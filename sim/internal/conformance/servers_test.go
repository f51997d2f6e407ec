//go:build conformance

package conformance

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// A server is one of the two under comparison.
type server interface {
	serve(*http.Request) (reply, error)
	watch(*http.Request) (stream, error)
}

type reply struct {
	code   int
	header http.Header
	body   []byte
}

// A stream yields a watch's events as JSON.
type stream struct {
	next func() ([]byte, error)
	stop func()
}

type realServer struct {
	client *http.Client
	host   string
}

func (s realServer) send(ctx context.Context, r *http.Request) (*http.Response, error) {
	host, err := url.Parse(s.host)
	if err != nil {
		return nil, err
	}
	r.URL.Scheme, r.URL.Host = host.Scheme, host.Host
	return s.client.Do(r.WithContext(ctx))
}

func (s realServer) serve(r *http.Request) (reply, error) {
	response, err := s.send(context.Background(), r)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, body}, err
}

func (s realServer) watch(r *http.Request) (stream, error) {
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Minute)
	response, err := s.send(ctx, r) // stop closes the body
	if err != nil {
		stop()
		return stream{}, err
	}
	if response.StatusCode == http.StatusTooManyRequests { // Its cache of a kind is filled at the first use.
		stop()
		time.Sleep(time.Second)
		return s.watch(r)
	}
	lines := bufio.NewReader(response.Body)
	return stream{next: func() ([]byte, error) { return lines.ReadBytes('\n') }, stop: stop}, nil
}

type simulatedServer struct{ *apiserver.Server }

func (s simulatedServer) respond(r *http.Request) *apiserver.Response {
	request, err := apiserver.ParseRequest(r)
	if err != nil {
		return apiserver.ErrorResponse(request, err)
	}
	return s.Serve(request)
}

func (s simulatedServer) serve(r *http.Request) (reply, error) {
	response := s.respond(r)
	header := http.Header{"Content-Type": {response.ContentType}, "Warning": response.Header["Warning"]}
	return reply{response.Code, header, response.Body}, nil
}

func (s simulatedServer) watch(r *http.Request) (stream, error) {
	response := s.respond(r)
	if response.Watch == nil {
		return stream{}, fmt.Errorf("no watch: %s", response.Body)
	}
	next := func() ([]byte, error) {
		if _, ok := response.Watch.Peek(); !ok {
			return nil, io.EOF
		}
		return response.Watch.Next(), nil
	}
	return stream{next: next, stop: response.Watch.Stop}, nil
}
