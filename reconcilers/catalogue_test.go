package reconcilers_test

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/external"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/sim"
)

// A bug is a controller of package bugs with what its user does. No fault is
// placed by hand.
type bug struct {
	name     string
	operator func(bugs.Variant) sim.Operator
	steps    []sim.Step
	// checks are those that may report the bug. Any other would be a false alarm.
	checks []string
	// invariant is set only where no built-in check can see the bug.
	invariant sim.Condition
	// varies is a field whose value depends on the order of work.
	varies string
	// optIn is a fault that the bug needs and that is off by default.
	optIn string
	// clientGo is set for a plain client-go program, which standard mode cannot repeat exactly.
	clientGo bool
}

var (
	scheme = apis.NewScheme()
	cloud  = external.New("Network")

	plain   = widget(apis.WidgetSpec{Replicas: 1, Value: "a"})
	three   = widget(apis.WidgetSpec{Replicas: 3})
	stored  = widget(apis.WidgetSpec{Replicas: 2, Storage: "10Gi"})
	settle  = sim.Settle()
	editToB = sim.Patch(plain, `{"spec":{"value":"b"}}`)

	// A controller that stops short fails one of these, by whether undisturbed runs get further.
	stopsShort = []string{"missed-wakeup", "divergence"}
)

var catalogue = []bug{
	{
		name: "duplicate-pods", operator: managed(bugs.DuplicatePods), checks: []string{"invariant"},
		steps: steps(sim.Apply(three)), invariant: atMost(3, "Pod"),
	},
	{
		name: "empty-cache-at-start", operator: managed(bugs.EmptyCacheAtStart), checks: []string{"invariant"},
		steps: steps(sim.Apply(plain)), invariant: atMost(1, "ConfigMap"),
	},
	{
		name: "double-create", operator: withCloud(bugs.DoubleCreate), checks: []string{"divergence"},
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "tombstone", operator: process(bugs.Tombstone), clientGo: true, checks: []string{"panic"},
		steps: steps(sim.Apply(configMap("a")), settle, sim.Delete(configMap("a"))),
	},
	{
		name: "no-delete-handler", operator: managed(bugs.NoDeleteHandler), checks: stopsShort,
		steps: steps(sim.Apply(plain), settle, sim.Delete(&corev1.Service{ObjectMeta: plain.ObjectMeta})),
	},
	{
		name: "filtered-first-pass", operator: managed(bugs.FilteredFirstPass), checks: stopsShort,
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "filtered-deletion", operator: managed(bugs.FilteredDeletion), checks: []string{"stuck-deletion"},
		steps: steps(sim.Apply(plain), settle, sim.Delete(plain)),
	},
	{
		name: "ignored-conflict", operator: managed(bugs.IgnoredConflict), checks: stopsShort,
		steps: steps(sim.Apply(plain), settle, editToB),
	},
	{
		name: "timestamp-loop", operator: managed(bugs.TimestampLoop), checks: []string{"hot-loop"},
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "defaulted-fields", operator: managed(bugs.DefaultedFields), checks: []string{"hot-loop"},
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "replaced-annotations", operator: managed(bugs.ReplacedAnnotations), checks: []string{"hot-loop"},
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "late-finalizer", operator: withCloud(bugs.LateFinalizer), checks: []string{"divergence"},
		steps: steps(sim.Apply(plain), sim.Delete(plain)),
	},
	{
		name: "interrupted-resize", operator: managed(bugs.InterruptedResize), checks: []string{"divergence"},
		steps: steps(sim.Apply(stored), settle, sim.Patch(stored, `{"spec":{"storage":"15Gi"}}`)),
	},
	{
		name: "inherited-expectations", operator: managed(bugs.InheritedExpectations), checks: stopsShort,
		steps: steps(sim.Apply(three), sim.Delete(three), sim.Apply(three)),
	},
	{
		name: "mutated-lister", operator: process(bugs.MutatedLister), clientGo: true, checks: stopsShort,
		steps: steps(sim.Apply(plain), settle, editToB),
	},
	{
		name: "forgotten-assignments", operator: managed(bugs.ForgottenAssignments), checks: stopsShort,
		steps: steps(sim.Apply(loadBalancer("first")), settle, sim.Apply(loadBalancer("second"))),
	},
	{
		name: "unearned-success", operator: managed(bugs.UnearnedSuccess), checks: []string{"invariant"},
		steps: steps(sim.Apply(plain), editToB), invariant: readyMeansApplied,
	},
	{
		name: "erased-finalizer", operator: managed(bugs.ErasedFinalizer), checks: []string{"divergence"},
		steps: steps(sim.Apply(plain), sim.Delete(plain)),
	},
	{
		name: "missed-termination", operator: managed(bugs.MissedTermination), checks: []string{"divergence"},
		steps: steps(sim.Apply(stored), settle, sim.Patch(stored, `{"spec":{"replicas":1}}`)),
	},
	{
		name: "time-travel", operator: managed(bugs.TimeTravel), checks: []string{"wrong-delete"}, optIn: "stale-replica",
		steps: steps(sim.Apply(plain), settle, sim.Delete(plain), settle, sim.Apply(plain)),
	},
	{
		name: "lost-deadline", operator: process(bugs.LostDeadline), clientGo: true, checks: stopsShort,
		steps: steps(
			sim.Apply(widget(apis.WidgetSpec{Replicas: 1, MinReadySeconds: 30})),
			sim.Advance(15*time.Second),
			sim.Patch(plain, `{"spec":{"replicas":2}}`),
		),
	},
	{
		name: "recreated-children", operator: managed(bugs.RecreatedChildren), checks: []string{"hot-loop"},
		steps: steps(
			sim.Apply(widget(apis.WidgetSpec{Replicas: 6})), settle,
			sim.Delete(plain, client.PropagationPolicy(metav1.DeletePropagationForeground)),
		),
	},
}

func (b bug) config(variant bugs.Variant) sim.Config {
	config := configFor(b.operator(variant))
	if b.invariant != nil {
		config.Invariants = []sim.Condition{b.invariant}
	}
	if b.varies != "" {
		config.Ignore = []sim.Ignore{{Check: "divergence", Field: b.varies}}
	}
	if b.optIn != "" {
		config.Faults = config.Faults.With(b.optIn)
	}
	return config
}

func configFor(operator sim.Operator) sim.Config {
	return sim.Config{
		Scheme:    scheme,
		CRDs:      []string{"../fixtures/apis/crds"},
		Operators: []sim.Operator{operator},
		Externals: []sim.External{cloud},
	}
}

func managed(setup func(ctrl.Manager, bugs.Variant) error) func(bugs.Variant) sim.Operator {
	return func(variant bugs.Variant) sim.Operator {
		return sim.Manager("operator", func(mgr ctrl.Manager) error { return setup(mgr, variant) })
	}
}

func withCloud(setup func(ctrl.Manager, bugs.Cloud, bugs.Variant) error) func(bugs.Variant) sim.Operator {
	return managed(func(mgr ctrl.Manager, variant bugs.Variant) error { return setup(mgr, cloud, variant) })
}

func process(run func(context.Context, *rest.Config, bugs.Variant) error) func(bugs.Variant) sim.Operator {
	return func(variant bugs.Variant) sim.Operator {
		return sim.Process("operator", func(ctx context.Context, config *rest.Config) error { return run(ctx, config, variant) })
	}
}

func steps(all ...sim.Step) []sim.Step { return all }

var demo = metav1.ObjectMeta{Namespace: "default", Name: "demo"}

func widget(spec apis.WidgetSpec) *apis.Widget { return &apis.Widget{ObjectMeta: demo, Spec: spec} }

func configMap(value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: demo, Data: map[string]string{"value": value}}
}

func loadBalancer(name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: []corev1.ServicePort{{Port: 80}}},
	}
}

// atMost bounds the Widget's children of a core kind. The controllers prune a
// surplus, so the end state does not show that there was one.
func atMost(limit int, kind string) sim.Condition {
	return func(ctx context.Context, cluster client.Reader) error {
		children := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
		if err := cluster.List(ctx, children, client.HasLabels{bugs.WidgetLabel}); err != nil {
			return err
		}
		if len(children.Items) > limit {
			return fmt.Errorf("the Widget has %d %ss, and wants %d", len(children.Items), kind, limit)
		}
		return nil
	}
}

// readyMeansApplied catches a claim of success that the next pass makes true.
func readyMeansApplied(ctx context.Context, cluster client.Reader) error {
	w, applied, key := &apis.Widget{}, &corev1.ConfigMap{}, client.ObjectKeyFromObject(plain)
	if err := cmp.Or(cluster.Get(ctx, key, w), cluster.Get(ctx, key, applied)); err != nil {
		return client.IgnoreNotFound(err)
	}
	ready := meta.FindStatusCondition(w.Status.Conditions, "Ready")
	if ready != nil && ready.ObservedGeneration == w.Generation && applied.Data["value"] != w.Spec.Value {
		return fmt.Errorf("the Widget is Ready with the value %q, but its ConfigMap has %q", w.Spec.Value, applied.Data["value"])
	}
	return nil
}
