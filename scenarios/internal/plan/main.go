package plan

import (
	"cmp"
	"path/filepath"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// RealMain is set in a program whose one operator is a real main. A scenario then means that
// operator, whatever it calls it, and if it names none.
var RealMain *Main

// A Main is what all the plans of a real main share, beside their configuration.
type Main struct {
	// Secrets are the samples from which the replay of a hunt takes its values.
	Secrets []*unstructured.Unstructured

	settings  *format.Settings
	selectors []selector
	called    []atomic.Bool // by the index of a fake
}

// Configure returns a configuration with the settings of reconsim.yaml. Later plans warn of those that match nothing.
func (m *Main) Configure(config sim.Config, settings *format.Settings) (sim.Config, error) {
	p, err := Build(config, settings.Scenario())
	if err != nil {
		return config, err
	}
	m.settings, m.selectors, m.called = settings, p.selectors, make([]atomic.Bool, len(settings.Fakes))
	for i, fake := range settings.Fakes {
		m.selectors = append(m.selectors, selector{
			reset: func() bool { return m.called[i].Swap(false) },
			warning: func() string {
				return fake.Place.String() + ": the operator did not call this fake in any run; check its host, Service or labels, and its port"
			},
		})
	}
	return p.Config, nil
}

// Called notes that the operator has called the fake with the index.
func (m *Main) Called(fake int) { m.called[fake].Store(true) }

// MainHunt is how a replay file names a hunt in a real main, which has no scenario file.
const MainHunt = deployed.HuntScenario

// origin returns the plan of a replay that needs nothing but the real main.
func (m *Main) origin(config sim.Config, path string, replay *reports.Replay) *Plan {
	p := &Plan{Name: cmp.Or(replay.Scenario, filepath.Base(path)), Config: config, Origin: replay.Scenario}
	if replay.Scenario == MainHunt {
		// It must run in a hunt's cluster. Its steps are in the file, so any sample will do.
		p.Samples = []client.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "unused"}}}
		for _, secret := range m.Secrets {
			p.Samples = append(p.Samples, secret)
		}
	}
	return p
}
