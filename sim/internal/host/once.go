package host

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// An operator does some things once in its life that the libraries allow only
// once in a program's. Here it lives many times.

// allowRestarts lets each start register its metrics, and keeps a manager that a
// plain process builds from listening by default.
func allowRestarts() (undo func()) {
	names, address := compat.SwapNames(nil), metricsserver.DefaultBindAddress
	registry, registerer := metrics.Registry, prometheus.DefaultRegisterer
	metricsserver.DefaultBindAddress = "0"
	metrics.Registry = struct {
		lenient
		prometheus.Gatherer
	}{lenient{registry}, registry}
	prometheus.DefaultRegisterer = lenient{registerer}
	return func() {
		compat.SwapNames(names)
		metricsserver.DefaultBindAddress, metrics.Registry, prometheus.DefaultRegisterer = address, registry, registerer
	}
}

// A lenient registerer lets a collector take the place of an equal one.
type lenient struct{ prometheus.Registerer }

func (l lenient) Register(collector prometheus.Collector) error {
	err := l.Registerer.Register(collector)
	if taken := (prometheus.AlreadyRegisteredError{}); errors.As(err, &taken) {
		l.Unregister(taken.ExistingCollector)
		return l.Registerer.Register(collector)
	}
	return err
}

func (l lenient) MustRegister(collectors ...prometheus.Collector) {
	for _, collector := range collectors {
		if err := l.Register(collector); err != nil {
			panic(err)
		}
	}
}
