package pod

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/reconsim/reconsim/internal/deployed"
)

// The kubelet's defaults.
const (
	probeTimeout  = 1
	probePeriod   = 10
	probeFailures = 3
)

// watchOver makes the container's probes until it ends.
func (c *container) watchOver() {
	go c.awaitReadiness()
	if probe := c.spec.StartupProbe; probe != nil && !c.probeUntil(probe, "startup", true) {
		return
	}
	if probe := c.spec.LivenessProbe; probe != nil {
		c.probeUntil(probe, "liveness", false)
	}
}

// awaitReadiness asks sooner and more often than a kubelet, since runs should not be spent waiting.
func (c *container) awaitReadiness() {
	for wait := time.Millisecond; c.sleep(wait); wait = min(2*wait, time.Second) {
		if !c.serving.Load() && (c.spec.ReadinessProbe == nil || c.probe(c.spec.ReadinessProbe) == nil) {
			c.serving.Store(true)
		}
		managed, synced := c.process.Managers()
		if c.serving.Load() && (synced || !managed && c.watching.Load()) {
			c.wasReady = true
			c.process.Up()
			return
		}
	}
}

// probeUntil probes until the container ends or has failed too often, or until a success if that is enough.
func (c *container) probeUntil(probe *corev1.Probe, name string, once bool) (passed bool) {
	failures := int32(0)
	period := seconds(cmp.Or(probe.PeriodSeconds, probePeriod))
	for wait := max(seconds(probe.InitialDelaySeconds), period); c.sleep(wait); wait = period {
		err := c.probe(probe)
		if failures++; err == nil && once {
			return true
		} else if err == nil {
			failures = 0
		} else if failures >= cmp.Or(probe.FailureThreshold, probeFailures) {
			c.process.Exit(c.Ended(fmt.Sprintf("was killed, since its %s probe failed (%v)", name, err)))
			break
		}
	}
	return false
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// sleep reports whether the process is still alive afterwards.
func (c *container) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return !c.process.Dead()
	case <-c.process.Done():
		return false
	}
}

func (c *container) probe(probe *corev1.Probe) error {
	ctx, cancel := context.WithTimeout(context.Background(), seconds(cmp.Or(probe.TimeoutSeconds, probeTimeout)))
	defer cancel()
	switch {
	case probe.HTTPGet != nil:
		return c.get(ctx, probe.HTTPGet)
	case probe.TCPSocket != nil:
		conn, err := c.box.Network.Dial(ctx, "tcp", net.JoinHostPort(deployed.PodIP, strconv.Itoa(c.port(probe.TCPSocket.Port))))
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return nil
}

func (c *container) get(ctx context.Context, get *corev1.HTTPGetAction) error {
	port := c.port(get.Port)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s:%d/%s", deployed.PodIP, port, strings.TrimPrefix(get.Path, "/")), http.NoBody)
	if err != nil {
		return err
	}
	for _, header := range get.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	var answer *httptest.ResponseRecorder
	for _, server := range c.box.Servers() {
		if server.Port == port {
			answer = c.serve(server.Handler, request)
		}
	}
	switch {
	case answer == nil && c.process.ServesMetricsAt(port):
		return nil
	case answer == nil:
		return fmt.Errorf("nothing listens on port %d", port)
	case answer.Code >= http.StatusBadRequest:
		return fmt.Errorf("GET %s: status %d", get.Path, answer.Code)
	}
	return nil
}

func (c *container) port(port intstr.IntOrString) int {
	for _, named := range c.spec.Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			return int(named.ContainerPort)
		}
	}
	return port.IntValue()
}
