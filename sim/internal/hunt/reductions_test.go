//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/external"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// A pass is a reconcile of an App that is there, in the buggy or in the fixed operator.
type pass struct {
	ctrl.Manager
	app    *unstructured.Unstructured
	buggy  bool
	routes *external.Service
}

// A reduction is the heart of a public bug report.
type reduction func(context.Context, pass) (ctrl.Result, error)

func (r reduction) hunt(buggy bool, runs int, faults sim.Faults) *reports.Report {
	return hunt(r.config(buggy, runs, faults), shop)
}

func (r reduction) config(buggy bool, runs int, faults sim.Faults) sim.Config {
	config, routes := plain.config(runs), external.New("Route")
	config.Faults, config.Externals = faults, []sim.External{routes}
	config.Operators = []sim.Operator{sim.Manager("apps", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(app(nil)).Owns(&appsv1.Deployment{}).Owns(&appsv1.StatefulSet{}).
			Owns(&batchv1.Job{}).Owns(&corev1.ConfigMap{}).Owns(&corev1.ServiceAccount{}).Owns(&corev1.Secret{}).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				a := app(nil)
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, a); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				return r(ctx, pass{mgr, a, buggy, routes})
			}))
	})}
	return config
}

func (p pass) image() string {
	image, _, _ := unstructured.NestedString(p.app.Object, "spec", "image")
	return image
}

func (p pass) ensure(ctx context.Context, child client.Object, shape func()) error {
	if p.app.GetDeletionTimestamp() != nil {
		return nil
	}
	child.SetNamespace(p.app.GetNamespace())
	child.SetName(p.app.GetName())
	_, err := controllerutil.CreateOrUpdate(ctx, p.GetClient(), child, func() error {
		shape()
		return ctrl.SetControllerReference(p.app, child, p.GetScheme())
	})
	return err
}

func (p pass) deploy(ctx context.Context, shape func(*corev1.Container)) error {
	d, labels := &appsv1.Deployment{}, map[string]string{"app": hash(p.app.GetName())}
	return p.ensure(ctx, d, func() {
		if d.Spec.Selector == nil {
			d.Spec.Selector, d.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
			d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "server:1"}}
		}
		shape(&d.Spec.Template.Spec.Containers[0])
	})
}

func hash(text string) string { return fmt.Sprintf("%.20x", text[max(0, len(text)-10):]) }

// From https://github.com/vertica/vertica-kubernetes/pull/164.
func variablesFromAMap(ctx context.Context, p pass) (ctrl.Result, error) {
	return ctrl.Result{}, p.deploy(ctx, func(c *corev1.Container) {
		keys := slices.Collect(maps.Keys(p.app.GetAnnotations()))
		if c.Env = nil; !p.buggy {
			slices.Sort(keys)
		}
		for _, key := range keys {
			c.Env = append(c.Env, corev1.EnvVar{Name: "A" + hash(key)})
		}
	})
}

// From https://github.com/marmos91/dittofs/issues/1319.
func configWithoutARollout(ctx context.Context, p pass) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	if err := p.ensure(ctx, config, func() { config.Data = map[string]string{"SERVE": p.image()} }); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.deploy(ctx, func(c *corev1.Container) {
		c.EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}}}
		if !p.buggy {
			c.Args = []string{hash(p.image())}
		}
	})
}

// routed keeps a route under a finalizer, which sync may put or drop.
func (p pass) routed(ctx context.Context, sync func(name string) error) error {
	const finalizer = "example.com/route"
	name := string(p.app.GetUID())
	if p.app.GetDeletionTimestamp() != nil {
		if err := p.routes.Delete(ctx, name); err != nil || !controllerutil.RemoveFinalizer(p.app, finalizer) {
			return err
		}
		return client.IgnoreNotFound(p.GetClient().Update(ctx, p.app))
	}
	if controllerutil.AddFinalizer(p.app, finalizer) {
		return p.GetClient().Update(ctx, p.app)
	}
	return sync(name)
}

// From https://github.com/zalando/skipper/issues/406.
func errorTakenForAbsence(ctx context.Context, p pass) (ctrl.Result, error) {
	err := p.routed(ctx, func(name string) error {
		switch err := p.GetAPIReader().Get(ctx, client.ObjectKey{Name: p.app.GetNamespace()}, &corev1.Namespace{}); {
		case err == nil:
			return p.routes.Put(ctx, p.app, name, p.image())
		case p.buggy:
			return errors.Join(err, p.routes.Delete(ctx, name))
		default:
			return err
		}
	})
	return ctrl.Result{}, err
}

// From https://github.com/outscale/cluster-api-provider-outscale/issues/917.
func finalizerStoredLast(ctx context.Context, p pass) (ctrl.Result, error) {
	put := func(name string) error { return p.routes.Put(ctx, p.app, name, p.image()) }
	if p.buggy && p.app.GetDeletionTimestamp() == nil {
		if err := put(string(p.app.GetUID())); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, p.routed(ctx, put)
}

// From https://github.com/redpanda-data/redpanda/issues/6884.
func rollsOnlyAfterItsUpdate(ctx context.Context, p pass) (ctrl.Result, error) {
	set, labels, changed := &appsv1.StatefulSet{}, map[string]string{"app": hash(p.app.GetName())}, false
	err := p.ensure(ctx, set, func() {
		if set.Spec.Selector == nil {
			set.Spec.Selector, set.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
			set.Spec.UpdateStrategy.Type, set.Spec.Template.Spec.Containers = appsv1.OnDeleteStatefulSetStrategyType, []corev1.Container{{Name: "main"}}
		}
		main := &set.Spec.Template.Spec.Containers[0]
		changed, main.Image = main.Image != p.image(), p.image()
	})
	if err != nil || p.buggy && !changed || p.app.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, err
	}
	pod := &corev1.Pod{}
	if err := p.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: set.Namespace, Name: set.Name + "-0"}, pod); err != nil || pod.Spec.Containers[0].Image == p.image() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: time.Minute}, client.IgnoreNotFound(p.GetClient().Delete(ctx, pod, client.Preconditions{UID: &pod.UID}))
}

// From https://github.com/konpyutaika/nifikop/issues/49.
func restartsOnlyAfterItsUpdate(ctx context.Context, p pass) (ctrl.Result, error) {
	config, pod, stale := &corev1.ConfigMap{}, &corev1.Pod{}, false
	if err := p.ensure(ctx, config, func() {
		stale, config.Data = config.Data != nil && config.Data["image"] != p.image(), map[string]string{"image": p.image()}
	}); err != nil {
		return ctrl.Result{}, err
	}
	err := p.ensure(ctx, pod, func() {
		if pod.ResourceVersion == "" {
			from := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}}
			pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "server:1", EnvFrom: []corev1.EnvFromSource{from}}}
			if !p.buggy {
				pod.Annotations = config.Data
			}
		}
	})
	if err == nil && pod.UID != "" && (stale || !p.buggy && pod.Annotations["image"] != p.image()) {
		err = client.IgnoreNotFound(p.GetClient().Delete(ctx, pod, client.Preconditions{UID: &pod.UID}))
	}
	return ctrl.Result{RequeueAfter: time.Minute}, err
}

// From https://github.com/redpanda-data/redpanda/issues/1011.
func namesItsSetAfterTheApp(ctx context.Context, p pass) (ctrl.Result, error) {
	set, labels := &appsv1.StatefulSet{}, map[string]string{"app": hash(p.app.GetName())}
	if !p.buggy && len(p.app.GetName()) > 52 {
		return ctrl.Result{}, p.setPhase(ctx, true, "NameTooLong")
	}
	return ctrl.Result{}, p.ensure(ctx, set, func() {
		if set.Spec.Selector == nil {
			set.Spec.Selector, set.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
			set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "server:1"}}
		}
	})
}

// From https://github.com/defilantech/LLMKube/issues/484.
func fightsItsAutoscaler(ctx context.Context, p pass) (ctrl.Result, error) {
	d, scaler := &appsv1.Deployment{}, &autoscalingv2.HorizontalPodAutoscaler{}
	if err := p.deploy(ctx, func(*corev1.Container) {}); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, errors.Join(p.ensure(ctx, scaler, func() {
		scaler.Spec.MinReplicas, scaler.Spec.MaxReplicas = ptr.To[int32](1), 3
		scaler.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: p.app.GetName()}
	}), p.ensure(ctx, d, func() {
		if p.buggy {
			d.Spec.Replicas = nil
		}
	}))
}

// From https://github.com/kubeflow/trainer/issues/1614.
func expiresWithNoTimer(ctx context.Context, p pass) (ctrl.Result, error) {
	text, _, _ := unstructured.NestedString(p.app.Object, "spec", "ttl")
	lifetime, _ := time.ParseDuration(text)
	switch left := time.Until(p.app.GetCreationTimestamp().Add(lifetime)); {
	case text == "":
		return ctrl.Result{}, p.setPhase(ctx, true, "Active")
	case left <= 0:
		return ctrl.Result{}, p.setPhase(ctx, true, "Expired")
	case p.buggy:
		return ctrl.Result{}, p.setPhase(ctx, true, "Active")
	default:
		return ctrl.Result{RequeueAfter: left}, p.setPhase(ctx, true, "Active")
	}
}

var _ = DescribeTable("A hunt waits out a period", func(spec map[string]any) {
	findings := func(buggy bool) []reports.Finding {
		config := reduction(expiresWithNoTimer).configWith("ttl: {type: string}", buggy)
		config.Runs = 100
		return hunt(config, app(spec)).Findings
	}
	Expect(findings(true)).To(ConsistOf(And(about("missed-wakeup", `from "Active" to "Expired"`), HaveField("Cause.Kind", "no-requeue"))))
	Expect(findings(false)).To(BeEmpty())
},
	Entry("that a sample names", map[string]any{"image": "app:1", "ttl": "3h"}),
	Entry("that it has put into an optional field", map[string]any{"image": "app:1"}),
)

var _ = DescribeTable("A hunt's sweeps tell a bug from its fix", func(r reduction, runs int, faults sim.Faults, bug OmegaMatcher) {
	buggy, fixed := r.hunt(true, runs, faults), r.hunt(false, runs, faults)
	Expect(append(buggy.Findings, buggy.Questions...)).To(ContainElement(bug))
	Expect(fixed.Verdict).To(Equal(reports.Passed))
	Expect(fixed.Questions).NotTo(ContainElement(bug))
},
	Entry("with many entries in a map", variablesFromAMap, 80, sim.NoFaults(), about("hot-loop", "Deployment shop")),
	Entry("with a load for its autoscaler", fightsItsAutoscaler, 40, sim.NoFaults(), about("hot-loop", "Deployment shop is written without end by app")),
	Entry("by what a Pod uses", configWithoutARollout, 30, sim.NoFaults(), about("in-use", "changed the data of ConfigMap shop")),
	Entry("with an error at a live read", errorTakenForAbsence, 250, sim.OnlyFaults("api-error"), about("needless-delete", "deleted Route")),
	Entry("by the Pods that a rollout leaves", rollsOnlyAfterItsUpdate, 150, sim.OnlyFaults("lost-reply"), about("unfinished-rollout", "after editing spec.image, StatefulSet shop ends with Pods of an old template")),
	Entry("by the data that a Pod is left with", restartsOnlyAfterItsUpdate, 150, sim.OnlyFaults("lost-reply"), about("unfinished-rollout", "a Pod goes on with the old data of ConfigMap shop")),
	Entry("with a name that is too long for Pods", namesItsSetAfterTheApp, 120, sim.NoFaults(), about("refused-pods", "must be no more than 63")),
	Entry("with a deletion in the middle of the install", finalizerStoredLast, 80, sim.NoFaults(), about("divergence", "is leaked")),
)

var _ = It("A hunt only asks about an outside resource that the operator never deletes", func() {
	retains := reduction(func(ctx context.Context, p pass) (ctrl.Result, error) {
		return ctrl.Result{}, p.routes.Put(ctx, p.app, p.app.GetNamespace()+"/"+p.app.GetName(), p.image())
	})
	report, leak := retains.hunt(false, 60, sim.NoFaults()), about("divergence", "is leaked")
	Expect(report.Findings).To(BeEmpty())
	Expect(report.Questions).To(And(ContainElement(leak), Not(ContainElements(leak, leak))))
})
