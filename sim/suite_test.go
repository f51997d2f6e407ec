package sim_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// childVariable names what a child process of the tests is to do.
const childVariable = "RECONSIM_TEST_CHILD"

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		fmt.Print(childJobs[job]())
		return
	}
	m.Run()
}

func TestSim(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sim")
}

var scheme = apis.NewScheme()

// configOf returns a small campaign with fixed seeds.
func configOf(operators ...sim.Operator) sim.Config {
	return sim.Config{Scheme: scheme, CRDs: []string{apis.CRDs()}, Operators: operators, Seed: 1, Runs: 5}
}

// calmly is configOf with one seeded run and no faults but those placed by hand.
func calmly(operators ...sim.Operator) sim.Config {
	config := configOf(operators...)
	config.Runs, config.Faults = 1, sim.NoFaults()
	return config
}

func explore(config sim.Config, steps ...sim.Step) *reports.Report {
	GinkgoHelper()
	report, err := sim.Explore(context.Background(), config, steps...)
	Expect(err).NotTo(HaveOccurred())
	return report
}

func passes(config sim.Config, steps ...sim.Step) *reports.Report {
	GinkgoHelper()
	report := explore(config, steps...)
	Expect(report.Verdict).To(Equal(reports.Passed), report.String())
	Expect(report.Notes).To(BeEmpty())
	return report
}

// fails returns the first finding, which must be of the check.
func fails(check string, config sim.Config, steps ...sim.Step) reports.Finding {
	GinkgoHelper()
	config.FailFast = true
	report := explore(config, steps...)
	Expect(report.Findings).NotTo(BeEmpty(), report.String())
	Expect(report.Findings[0].Check).To(Equal(check), report.String())
	GinkgoWriter.Println(report)
	return report.Findings[0]
}

func widget(name, value string) *apis.Widget {
	w := &apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default"}}
	w.Spec.Value = value
	return w
}

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default"}}
}

// A widgetFunc reconciles a Widget that exists.
type widgetFunc func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error)

func (f widgetFunc) reconciler(c client.Client) reconcile.Reconciler {
	return reconcile.AsReconciler(c, objectReconciler{f, c})
}

type objectReconciler struct {
	f widgetFunc
	c client.Client
}

func (r objectReconciler) Reconcile(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
	return r.f(ctx, r.c, w)
}

func (f widgetFunc) setup(mgr ctrl.Manager, edits ...func(*builder.Builder)) error {
	b := ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{})
	for _, edit := range edits {
		edit(b)
	}
	return b.Complete(f.reconciler(mgr.GetClient()))
}

// widgets returns an operator with one controller, for Widgets.
func widgets(f widgetFunc, edits ...func(*builder.Builder)) sim.Operator {
	return sim.Manager("widgets", func(mgr ctrl.Manager) error { return f.setup(mgr, edits...) })
}

func ownsConfigMaps(b *builder.Builder) { b.Owns(&corev1.ConfigMap{}) }

// mirror is a correct controller: it copies spec.value into a ConfigMap, and then into status.
func mirror(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
	if w.DeletionTimestamp != nil {
		return ctrl.Result{}, nil
	}
	child := configMap(w.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, c, child, func() error {
		child.Data = map[string]string{"value": w.Spec.Value}
		child.OwnerReferences = nil
		return ctrl.SetControllerReference(w, child, scheme)
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, publish(ctx, c, w)
}

func publish(ctx context.Context, c client.Client, w *apis.Widget) error {
	if w.Status.Value == w.Spec.Value && w.Status.ObservedGeneration == w.Generation {
		return nil
	}
	w.Status.Value, w.Status.ObservedGeneration = w.Spec.Value, w.Generation
	return client.IgnoreNotFound(c.Status().Update(ctx, w))
}

func mirrorOperator() sim.Operator { return widgets(mirror, ownsConfigMaps) }

func mirrorSteps() []sim.Step {
	w := widget("w", "a")
	return []sim.Step{sim.Apply(w), sim.Settle(), sim.Patch(w, `{"spec":{"value":"b"}}`)}
}

// A log collects what controllers see, across goroutines and runs.
type log[T any] struct {
	mu      sync.Mutex
	entries []T
}

func (l *log[T]) add(entry T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry)
}

func (l *log[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]T(nil), l.entries...)
}

func (l *log[T]) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}

// seedRapid makes rapid quick and repeatable, and keeps it from writing files.
func seedRapid(t interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
},
) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "10", "rapid.nofailfile": "true", "rapid.shrinktime": "1h"} {
		setting := flag.Lookup(name).Value
		old := setting.String()
		NewWithT(t).Expect(setting.Set(value)).To(Succeed())
		t.Cleanup(func() { _ = setting.Set(old) })
	}
}
