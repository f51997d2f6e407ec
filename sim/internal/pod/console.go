package pod

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/console"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// The methods by which a fake for Pods hears of a command, and of a read of a log.
const execMethod, logsMethod = "EXEC", "LOGS"

var apiServerTLS = sync.OnceValue(func() *tls.Config {
	pair := deployed.Issue(apiServer)
	certificate, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil {
		panic("a made-up certificate does not load: " + err.Error())
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, SessionTicketsDisabled: true}
})

// Connect takes a dial of the API server, which only a command in a container needs.
func (c *container) Connect(ctx context.Context, address string) net.Conn {
	if address != apiServer+":443" {
		return nil
	}
	return c.console.Connect(ctx, func(plain net.Conn) net.Conn { return tls.Server(plain, apiServerTLS()) })
}

// askForConsole is the transport of the console, which passes on whatever is not a command.
func (c *container) askForConsole(cluster http.RoundTripper) memnet.Transport {
	return func(request *http.Request) (*http.Response, error) {
		if path := request.URL.Path; strings.Contains(path, "/pods/") && (strings.HasSuffix(path, "/attach") || strings.HasSuffix(path, "/portforward")) {
			const what = "attach and port forwarding"
			c.process.Refuse(request.Context(), what)
			return nil, errors.New(what + " are not simulated")
		}
		return cluster.RoundTrip(request)
	}
}

func (c *container) exec(ctx context.Context, command console.Command) (console.Output, error) {
	target := &url.URL{Path: strings.Join(command.Args, " "), RawQuery: url.Values{"command": command.Args}.Encode()}
	answer := c.askContainer(execMethod, target, command)
	if answer == nil {
		const what = "a command in a container"
		c.process.Refuse(ctx, what)
		return console.Output{}, errors.New(what + " is not simulated")
	}
	output := console.Output{Stdout: answer.Body.String()}
	if answer.Code >= http.StatusBadRequest {
		output = console.Output{Stderr: output.Stdout, ExitCode: 1}
	}
	if code, err := strconv.Atoi(answer.Header().Get("Exit-Code")); err == nil {
		output.ExitCode = code
	}
	return output, nil
}

// logs is empty for a container that no fake speaks for.
func (c *container) logs(_ context.Context, pod *corev1.Pod, name string) (string, error) {
	if answer := c.askContainer(logsMethod, &url.URL{Path: name}, console.Command{Pod: pod, Container: name}); answer != nil && answer.Code == http.StatusOK {
		return answer.Body.String(), nil
	}
	return "", nil
}

// askContainer returns the answer of the first fake for the Pod that has any for the method, or nil.
func (c *container) askContainer(method string, target *url.URL, command console.Command) *httptest.ResponseRecorder {
	for i, fake := range c.Fakes {
		handler := c.fakes[i]
		if answers, ok := handler.(canned); ok {
			if answers = slices.DeleteFunc(slices.Clone(answers), func(a deployed.Answer) bool { return !strings.EqualFold(a.Method, method) }); len(answers) == 0 {
				continue
			}
			handler = answers
		}
		if fake.Pods == nil || fake.Port != 0 || !labels.SelectorFromSet(fake.Pods).Matches(labels.Set(command.Pod.Labels)) {
			continue
		}
		if c.Called != nil {
			c.Called(i)
		}
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, &http.Request{
			Method: method, URL: target, Body: io.NopCloser(bytes.NewReader(command.Stdin)),
			Header: http.Header{"Namespace": {command.Pod.Namespace}, "Pod": {command.Pod.Name}, "Container": {command.Container}},
		})
		return answer
	}
	return nil
}
