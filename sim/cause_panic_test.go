package sim_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/sim"
)

func followsPointer(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	return fmt.Sprint(*note.Immutable)
}

func writesMap(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	annotations := note.DeepCopy().GetAnnotations()
	annotations["seen"] = "yes"
	return ""
}

func indexesList(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	return note.ObjectMeta.Finalizers[0]
}

func pathOf(probe *corev1.Probe) string { return probe.HTTPGet.Path }

func passesPointerOn(ctx context.Context, c client.Client, _ *corev1.ConfigMap) (paths string) {
	var pods corev1.PodList
	_ = c.List(ctx, &pods)
	for _, pod := range pods.Items {
		paths += pathOf(pod.Spec.Containers[0].ReadinessProbe)
	}
	return paths
}

func catchesItself(ctx context.Context, c client.Client, note *corev1.ConfigMap) string {
	defer func() {
		if value := recover(); value != nil {
			for _, handle := range utilruntime.PanicHandlers {
				handle(ctx, value)
			}
		}
	}()
	return followsPointer(ctx, c, note)
}

func writesOwnMap(context.Context, client.Client, *corev1.ConfigMap) string {
	secret := &corev1.Secret{}
	secret.Data["key"] = nil
	return ""
}

func guardsTheField(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	settings := map[string]*bool{}
	return fmt.Sprint(note.Immutable != nil && *note.Immutable || *settings["frozen"])
}

func refusesOnPurpose(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	if note.Name != "" && note.BinaryData == nil {
		panic("a note needs binary data")
	}
	return ""
}

func refusesForAnotherReason(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	if note.BinaryData == nil {
		if note.Name == "note" {
			panic("that name is taken")
		}
	}
	return ""
}

type podBuilder struct{ wanted *corev1.PodSpec }

func newPodBuilder(spec *corev1.PodSpec) (*podBuilder, error) { return &podBuilder{wanted: spec}, nil }

func (b *podBuilder) affinity() string { return fmt.Sprint(b.wanted.Affinity.NodeAffinity) }

func isFrozen(frozen *bool) string { return func() string { return fmt.Sprint(*frozen) }() }

func usesALiteral(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	return isFrozen(note.Immutable)
}

func keepsTheSpec(ctx context.Context, c client.Client, note *corev1.ConfigMap) string {
	pod := &corev1.Pod{}
	if c.Get(ctx, client.ObjectKeyFromObject(note), pod) != nil {
		return ""
	}
	b, _ := newPodBuilder(&pod.Spec)
	return b.affinity()
}

func policyOf(container *corev1.Container) string {
	security := container.SecurityContext
	if container.Name == "other" {
		security = &corev1.SecurityContext{}
	}
	return fmt.Sprint(security.Privileged)
}

func losesTheTrail(ctx context.Context, c client.Client, _ *corev1.ConfigMap) (policies string) {
	var pods corev1.PodList
	_ = c.List(ctx, &pods)
	queue := make(chan corev1.PodSpec, 1)
	for _, pod := range pods.Items {
		queue <- pod.Spec
		policies += policyOf(&slices.Clone(func() []corev1.Container { return (<-queue).Containers }())[0])
	}
	return policies
}

func writesAMapOfItsChild(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	child := func(*corev1.ConfigMap) *corev1.Secret { return &corev1.Secret{} }(note)
	child.ObjectMeta.Labels["of"] = note.Name
	return ""
}

func TestAPanicInAHandlerNamesTheUnsetField(t *testing.T) {
	f := firstFinding(t, noting(countSecrets, func(b *builder.Builder) {
		b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
			if secret, ok := object.(*corev1.Secret); ok {
				_ = fmt.Sprint(*secret.Immutable)
			}
			return nil
		}))
	}), sim.Apply(&corev1.Secret{ObjectMeta: noteMeta}))
	NewWithT(t).Expect(f.Cause).To(HaveField("Text", MatchRegexp(
		`^An event gave Secret note with no immutable to a handler of configmap, and cause_panic_test.go:\d+ follows that nil pointer\.$`)))
}

func TestAPanicNamesTheUnsetField(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: noteMeta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}}
	for name, c := range map[string]struct {
		value      func(context.Context, client.Client, *corev1.ConfigMap) string
		text, code string
	}{
		"a pointer":                   {followsPointer, `^The read at cause_test.go:\d+ gave ConfigMap note with no immutable, and .* follows that nil pointer\.$`, "*note.Immutable"},
		"a map through a variable":    {writesMap, `with no metadata.annotations, and .* nil map`, `annotations["seen"]`},
		"a list":                      {indexesList, `with no metadata.finalizers, and .* empty list`, "Finalizers[0]"},
		"an argument from a list":     {passesPointerOn, `^The list at .* gave Pod note with no spec.containers\[0\].readinessProbe,`, "probe.HTTPGet"},
		"a function literal":          {usesALiteral, `with no immutable`, "*frozen"},
		"a panic that is caught":      {catchesItself, `with no immutable`, "*note.Immutable"},
		"a panic on purpose":          {refusesOnPurpose, `with no binaryData, and .* panics on purpose without it\.$`, "panic("},
		"a spec in a builder":         {keepsTheSpec, `gave Pod note with no spec.affinity,`, "b.wanted.Affinity"},
		"a part that its type tells":  {losesTheTrail, `with no spec.containers\[0\].securityContext,`, "security.Privileged"},
		"a panic for another reason":  {refusesForAnotherReason, "", "panic("},
		"a field of what a call made": {writesAMapOfItsChild, "", "child.ObjectMeta.Labels"},
		"another kind's field":        {writesOwnMap, "", `secret.Data["key"]`},
		"a field that is tested":      {guardsTheField, "", "*settings["},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			f := firstFinding(t, noting(c.value, noWatch), sim.Apply(pod), sim.Settle(), lateSecret[0])
			g.Expect(f.Message).To(ContainSubstring("cause_panic_test.go:%d)", f.Source.Line))
			g.Expect(f.Source.Code).To(ContainSubstring(c.code))
			if c.text == "" {
				g.Expect(f.Cause).To(BeNil())
			} else {
				g.Expect(f.Cause).To(And(HaveField("Kind", "unset-field"), HaveField("Text", MatchRegexp(c.text))))
			}
		})
	}
}

// A forgetful reconciler has fields that its setup does not set.
type forgetful struct {
	client.Client
	Recorder record.EventRecorder
	clock    func() time.Time
	state    struct{ seen map[string]bool }
	work     func(*forgetful, *corev1.ConfigMap)
}

func (r *forgetful) Reconcile(context.Context, reconcile.Request) (reconcile.Result, error) {
	r.work(r, &corev1.ConfigMap{})
	return reconcile.Result{}, nil
}

func (r *forgetful) records(note *corev1.ConfigMap) {
	r.Recorder.Event(note, corev1.EventTypeNormal, "Noted", "noted")
}

func (r *forgetful) stamps(note *corev1.ConfigMap) { note.CreationTimestamp.Time = r.clock() }

func (r *forgetful) remembers(note *corev1.ConfigMap) { r.state.seen[note.Name] = true }

func (r *forgetful) delegates(note *corev1.ConfigMap) {
	other := &struct{ Recorder record.EventRecorder }{}
	other.Recorder.Event(note, corev1.EventTypeNormal, "Noted", "noted")
}

func TestAPanicNamesTheUnsetFieldOfTheReconciler(t *testing.T) {
	for field, work := range map[string]func(*forgetful, *corev1.ConfigMap){
		"Recorder": (*forgetful).records, "clock": (*forgetful).stamps, "state.seen": (*forgetful).remembers, "": (*forgetful).delegates,
	} {
		t.Run(field, func(t *testing.T) {
			f := firstFinding(t, sim.Config{Seed: 1, Runs: 1, FailFast: true, Operators: []sim.Operator{sim.Manager("operator", func(mgr manager.Manager) error {
				return builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(&forgetful{Client: mgr.GetClient(), work: work})
			})}}, lateSecret[0])
			want := HaveField("Text", HavePrefix("The field %s of the reconciler forgetful is not set, and cause_panic_test.go:%d ", field, f.Source.Line))
			if field == "" {
				want = BeNil()
			}
			NewWithT(t).Expect(f.Cause).To(want)
		})
	}
}
