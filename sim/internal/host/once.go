package host

import (
	"errors"
	"sync"
	_ "unsafe" // For go:linkname.

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// An operator does some things once in its life that the libraries allow only
// once in a program's. Here it lives many times.

// controller-runtime refuses a controller whose name it has seen. A hosted
// manager is told not to, but that option reaches neither an unmanaged controller
// nor a manager that a plain process builds, and nothing exported clears the
// names. If a later version drops these variables, they are merely unused here.
var (
	//go:linkname usedNames sigs.k8s.io/controller-runtime/pkg/controller.usedNames
	usedNames sets.Set[string]
	//go:linkname usedNamesLock sigs.k8s.io/controller-runtime/pkg/controller.nameLock
	usedNamesLock sync.Mutex
)

func swapControllerNames(names sets.Set[string]) (old sets.Set[string]) {
	usedNamesLock.Lock()
	defer usedNamesLock.Unlock()
	old, usedNames = usedNames, names
	return old
}

// allowRestarts lets each start register its metrics, and keeps a manager that a
// plain process builds from listening by default.
func allowRestarts() (undo func()) {
	names, address := swapControllerNames(nil), metricsserver.DefaultBindAddress
	registry, registerer := metrics.Registry, prometheus.DefaultRegisterer
	metricsserver.DefaultBindAddress = "0"
	metrics.Registry = struct {
		lenient
		prometheus.Gatherer
	}{lenient{registry}, registry}
	prometheus.DefaultRegisterer = lenient{registerer}
	return func() {
		swapControllerNames(names)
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
