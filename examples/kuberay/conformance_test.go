//go:build conformance

package kuberay_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

const podLag = 3 * time.Second

// A faultyTransport delays the Pod watch, and loses the reply to one Pod creation when told to.
type faultyTransport struct {
	http.RoundTripper
	loseReply *atomic.Bool
}

func (f faultyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := f.RoundTripper.RoundTrip(request)
	switch {
	case err != nil || !strings.HasSuffix(request.URL.Path, "/pods"):
	case request.URL.Query().Has("watch"):
		response.Body = laggingBody{response.Body}
	case request.Method == http.MethodPost && f.loseReply.CompareAndSwap(true, false):
		return nil, errors.Join(errors.New("the reply was lost"), response.Body.Close())
	}
	return response, err
}

// A laggingBody holds back each read that had to wait, which is the first of a new event.
type laggingBody struct{ io.ReadCloser }

func (b laggingBody) Read(p []byte) (int, error) {
	began := time.Now()
	n, err := b.ReadCloser.Read(p)
	if time.Since(began) > 50*time.Millisecond {
		time.Sleep(podLag)
	}
	return n, err
}

func TestTwoHeadsOnTheRealControlPlane(t *testing.T) {
	g, config := NewWithT(t), configure(t)
	plane, err := controlplane.Start(controlplane.Options{CRDs: config.CRDs})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	var loseReply atomic.Bool
	faulty := rest.CopyConfig(plane.Config)
	faulty.Wrap(func(next http.RoundTripper) http.RoundTripper { return faultyTransport{next, &loseReply} })
	startOperator(t, faulty, ctrl.Options{Scheme: config.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}})
	admin, err := client.New(plane.Config, client.Options{Scheme: config.Scheme})
	g.Expect(err).NotTo(HaveOccurred())

	expectHeads := func(name string, want int) {
		cluster := compute(t, 0)
		cluster.SetName(name)
		cluster.SetNamespace("default")
		g.Expect(admin.Create(t.Context(), cluster)).To(Succeed())
		heads := func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := admin.List(t.Context(), &pods, client.MatchingLabels{"ray.io/cluster": name, "ray.io/node-type": "head"})
			return pods.Items, err
		}
		g.Eventually(heads, time.Minute, 200*time.Millisecond).Should(HaveLen(want))
		g.Consistently(heads, 3*podLag, time.Second).Should(HaveLen(want))
	}
	expectHeads("lag-alone", 1)
	loseReply.Store(true)
	expectHeads("lag-and-lost-reply", 2)
}

func startOperator(t *testing.T, config *rest.Config, options ctrl.Options) {
	g := NewWithT(t)
	ctrl.SetLogger(logr.Discard())
	mgr, err := ctrl.NewManager(config, options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(ray.NewReconciler(mgr, ray.RayClusterReconcilerOptions{}).SetupWithManager(mgr, 1)).To(Succeed())
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	t.Cleanup(func() {
		stop()
		g.Expect(<-done).To(Succeed())
	})
}
