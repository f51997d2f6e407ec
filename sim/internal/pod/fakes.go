package pod

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

func (d *Deployment) newFakes() []http.Handler {
	handlers := make([]http.Handler, len(d.Fakes))
	for i, fake := range d.Fakes {
		if handlers[i] = canned(fake.Answers); d.Handlers[i] != nil {
			handlers[i] = d.Handlers[i]()
		}
	}
	return handlers
}

// canned gives the first answer that fits.
type canned []deployed.Answer

func (answers canned) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, a := range answers {
		if (a.Method == "" || strings.EqualFold(a.Method, r.Method)) && matches(cmp.Or(a.Path, "*"), cmp.Or(r.URL.Path, "/")) {
			if body := strings.TrimSpace(a.Body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
				w.Header().Set("Content-Type", "application/json")
			}
			for name, value := range a.Headers {
				w.Header().Set(name, value)
			}
			w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
			_, _ = io.WriteString(w, a.Body)
			return
		}
	}
	http.Error(w, "the fake has no answer for "+r.Method+" "+r.URL.Path, http.StatusNotFound)
}

// matches gives no character but * a meaning, since a pattern may be a command line.
func matches(pattern, text string) bool {
	literal, rest, wild := strings.Cut(pattern, "*")
	text, begins := strings.CutPrefix(text, literal)
	if !wild || !begins {
		return begins && text == ""
	}
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		if _, text, begins = strings.Cut(text, part); !begins {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

// fakeFor returns what calls the first fake that stands for the host, or nil.
func (c *container) fakeFor(name string, target *url.URL) http.RoundTripper {
	port, _ := strconv.Atoi(cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme]))
	for i, fake := range c.Fakes {
		if fake.Port != 0 && fake.Port != port {
			continue
		}
		if who, exists := c.standsFor(fake, name); who != "" {
			if c.Called != nil {
				c.Called(i)
			}
			return memnet.Transport(func(request *http.Request) (*http.Response, error) { return c.call(c.fakes[i], who, exists, request) })
		}
	}
	return nil
}

// standsFor returns what the fake answers as under the name, or "". That is the same in
// every run, as an address is not. It may be a Service that does not exist now.
func (c *container) standsFor(fake deployed.Fake, name string) (who string, exists bool) {
	switch {
	case fake.Service != "":
		service, exists := c.serviceAt(name)
		if matches(fake.Service, service.Name) && exists || strings.HasSuffix(name, ".svc") && matches(fake.Service, service.Name) ||
			service.Name != "" && strings.Contains(fake.Service, "/") && matches(fake.Service, service.String()) {
			return "Service " + service.String(), exists
		}
	case fake.Pods != nil:
		var pods corev1.PodList
		_ = c.process.Cluster().List(context.Background(), &pods, client.MatchingLabels(fake.Pods), client.UnsafeDisableDeepCopy)
		for _, pod := range pods.Items {
			if name == pod.Status.PodIP || pod.Spec.Subdomain != "" &&
				strings.TrimSuffix(name, ".svc") == cmp.Or(pod.Spec.Hostname, pod.Name)+"."+pod.Spec.Subdomain+"."+pod.Namespace {
				return "Pod " + pod.Namespace + "/" + cmp.Or(pod.GenerateName, pod.Name), pod.Status.Phase == corev1.PodRunning
			}
		}
	case matches(strings.TrimSuffix(fake.Host, ".cluster.local"), name):
		return name, true
	}
	return "", false
}

// holderOf returns the Service or the Pod that has an IP address, or "".
func (c *container) holderOf(ip string) string {
	if service, exists := c.serviceAt(ip); exists {
		return "Service " + service.String()
	}
	var pods corev1.PodList
	_ = c.process.Cluster().List(context.Background(), &pods, client.UnsafeDisableDeepCopy)
	if i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Status.PodIP == ip }); i >= 0 {
		return "Pod " + client.ObjectKeyFromObject(&pods.Items[i]).String()
	}
	return ""
}

// serviceAt returns the Service that an address or a name of the cluster's DNS means.
func (c *container) serviceAt(name string) (key client.ObjectKey, exists bool) {
	if net.ParseIP(name) != nil {
		var services corev1.ServiceList
		_ = c.process.Cluster().List(context.Background(), &services, client.UnsafeDisableDeepCopy)
		if i := slices.IndexFunc(services.Items, func(s corev1.Service) bool { return s.Spec.ClusterIP == name }); i >= 0 {
			return client.ObjectKeyFromObject(&services.Items[i]), true
		}
		return key, false
	}
	labels := strings.Split(strings.TrimSuffix(name, ".svc"), ".")
	if len(labels) == 1 {
		labels = append(labels, c.Pod.Namespace)
	}
	key = client.ObjectKey{Name: labels[len(labels)-2], Namespace: labels[len(labels)-1]}
	return key, c.process.Cluster().Get(context.Background(), key, &corev1.Service{}) == nil
}

// call makes a request to a fake a move, which faults can hit.
func (c *container) call(fake http.Handler, who string, exists bool, request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	if !exists {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: &net.DNSError{Err: "no such host", Name: request.URL.Hostname(), IsNotFound: true}}
	}
	received, answer := request.Clone(context.WithoutCancel(request.Context())), httptest.NewRecorder()
	if received.Body == nil {
		received.Body = http.NoBody
	}
	err := c.Call(request.Context(), request.Method+" "+who+request.URL.Path, func() error {
		fake.ServeHTTP(answer, received)
		return nil
	})
	if err != nil {
		return nil, &net.OpError{Op: "read", Net: "tcp", Err: err}
	}
	response := answer.Result()
	response.Request = request
	return response, nil
}
