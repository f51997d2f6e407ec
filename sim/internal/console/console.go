package console

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Command is one that an operator runs in a container.
type Command struct {
	Pod       *corev1.Pod
	Container string
	Args      []string
	Stdin     []byte
}

// An Output is what a command printed, and how it ended.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Fakes stand in for containers. Either may be nil.
type Fakes struct {
	Exec func(context.Context, Command) (Output, error)
	Logs func(ctx context.Context, pod *corev1.Pod, container string) (string, error)
}

// A Console is one process's way to the containers.
type Console struct {
	Fakes
	// Cluster is the process's transport, and Pods reads the true state.
	Cluster http.RoundTripper
	Pods    client.Reader
	// Call makes the call of a fake a move.
	Call func(ctx context.Context, name string, effect func() error) error
}

var podPath = regexp.MustCompile(`^/api/v1/namespaces/([^/]+)/pods/([^/]+)/(exec|log)$`)

// RoundTrip is Cluster's, with the fake's text in a log.
func (c *Console) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.Cluster.RoundTrip(request)
	if err != nil || c.Logs == nil || response.StatusCode != http.StatusOK || !strings.HasSuffix(request.URL.Path, "/log") || !podPath.MatchString(request.URL.Path) {
		return response, err
	}
	var text string
	err = c.call(request, "read the log of", func(pod *corev1.Pod, container string) (err error) {
		text, err = c.Logs(request.Context(), pod, container)
		return err
	})
	if err != nil {
		return nil, err
	}
	response.Body, response.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	return response, nil
}

// call makes a move of something that is done to the container which a request is about.
func (c *Console) call(request *http.Request, doing string, effect func(pod *corev1.Pod, container string) error) error {
	ctx, parts, pod := request.Context(), podPath.FindStringSubmatch(request.URL.Path), &corev1.Pod{}
	if err := c.Pods.Get(ctx, client.ObjectKey{Namespace: parts[1], Name: parts[2]}, pod); err != nil {
		return err
	}
	container := request.URL.Query().Get("container")
	if container == "" {
		container = pod.Spec.Containers[0].Name
	}
	name := pod.Name
	if pod.GenerateName != "" {
		name = pod.GenerateName // A move's name is the same in every run.
	}
	return c.Call(ctx, doing+" Pod "+pod.Namespace+"/"+name, func() error { return effect(pod, container) })
}
