package sim_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("The cause of a wrong end state", func() {
	edited := []sim.Step{sim.Apply(widget("w", "a")), sim.Settle(), sim.Apply(widget("w", "b")), sim.Settle()}
	causeOf := func(check string, f widgetFunc, steps ...sim.Step) *reports.Cause {
		GinkgoHelper()
		config := calmly(widgets(f))
		config.EnableChecks = []string{check}
		report := explore(config, steps...)
		Expect(report.Questions).To(HaveLen(1), report.String())
		return report.Questions[0].Cause
	}
	is := func(kind, text, code string) OmegaMatcher {
		return And(HaveField("Kind", kind), HaveField("Text", MatchRegexp(text)), HaveField("Sources", ContainElement(HaveField("Code", ContainSubstring(code)))))
	}
	keep := func(ctx context.Context, c client.Client, name string, edit func(*corev1.ConfigMap)) (ctrl.Result, error) {
		child := configMap(name)
		_, err := controllerutil.CreateOrUpdate(ctx, c, child, func() error { edit(child); return nil })
		return ctrl.Result{}, err
	}

	It("is the read after which a child is left as it was", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			return keep(ctx, c, w.Name, func(child *corev1.ConfigMap) {
				if child.Data == nil {
					child.Data = map[string]string{"value": w.Spec.Value}
				}
			})
		}, edited...)).To(is("not-updated", `by the create of ConfigMap w .* After the update of Widget w, .* made the read of ConfigMap w .* left the field`, "CreateOrUpdate("))
	})

	It("is the update that merges where it should replace", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			return ctrl.Result{}, merge(ctx, c, w)
		}, edited...)).To(is("not-updated", `made the patch of ConfigMap w .* left the field`, "c.Patch("))
	})

	It("is the pass that returns before it looks at a child", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Status.Value != "" {
				return ctrl.Result{}, c.List(ctx, &corev1.SecretList{})
			}
			return mirror(ctx, c, w)
		}, edited...)).To(is("not-updated", `no reconcile looked at ConfigMap w\. .* after the list of each Secret`, "c.List("))
	})

	It("is the create of a child that nothing deletes", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			return keep(ctx, c, w.Spec.Value, func(*corev1.ConfigMap) {})
		}, edited...)).To(is("not-deleted", `^The create of ConfigMap a .* gave it no owner, and the operator never asked`, "CreateOrUpdate("))
	})

	It("is the create that follows a child's deletion", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Spec.Value == "b" && c.Delete(ctx, configMap("a")) != nil {
				return ctrl.Result{}, nil
			}
			return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, configMap("a")))
		}, edited...)).To(is("made-again", `^The create of ConfigMap a .* after the operator had deleted it`, "c.Delete("))
	})

	It("is the create for one resource of what was made for another", func() {
		Expect(causeOf("interference", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			child := configMap("shared")
			child.Data = map[string]string{"value": w.Spec.Value}
			return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, child))
		}, sim.Apply(widget("one", "a")), sim.Settle(), sim.Apply(widget("two", "b")), sim.Settle())).To(
			is("shared-object", `^The create of ConfigMap shared .* made for default/two, .* created .* for default/one\.$`, "c.Create("))
	})

	It("is the delete for one resource of what was made for another", func() {
		config := calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Spec.Value == "off" {
				return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, configMap("one")))
			}
			return mirror(ctx, c, w)
		}, ownsConfigMaps))
		config.EnableChecks = []string{"needless-delete"}
		Expect(explore(config, sim.Apply(widget("one", "a")), sim.Settle(), sim.Apply(widget("two", "off")), sim.Settle()).Questions).To(ConsistOf(And(
			HaveField("Message", "the reconcile of default/two deleted ConfigMap one, which default/one still needed and made anew"),
			HaveField("Cause", is("shared-object", `^The delete of ConfigMap one .* made for default/two, .* created .* for default/one\.$`, "c.Delete(")))))
	})

	It("is the create that is taken for an update", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			child := configMap(w.Name)
			child.Data = map[string]string{"value": w.Spec.Value}
			return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, child))
		}, edited...)).To(is("not-updated", `was refused the create of ConfigMap w .* with AlreadyExists, and left the field`, "c.Create("))
	})

	It("is the owner that a cluster-scoped child cannot have", func() {
		w := widget("w", "a")
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			owner := metav1.NewControllerRef(w, apis.GroupVersion.WithKind("Widget"))
			return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: w.Name, OwnerReferences: []metav1.OwnerReference{*owner}}}))
		}, sim.Apply(w), sim.Settle(), sim.Delete(w), sim.Settle())).To(is("not-deleted", `never removes a cluster-scoped object whose owner is in a namespace`, "c.Create("))
	})

	It("is the delete and the create that follow each other without end", func() {
		config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).Named("widget").Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}).
				Complete(reconcile.Func(func(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
					_ = mgr.GetClient().Delete(ctx, configMap("a"))
					return ctrl.Result{}, mgr.GetClient().Create(ctx, configMap("a"))
				}))
		}))
		Expect(explore(config, sim.Apply(configMap("a"))).Findings).To(ConsistOf(HaveField("Cause",
			is("made-again", `^The delete of ConfigMap a .* and the create of ConfigMap a .* undo each other`, ".Delete("))))
	})

	It("is the write to a workload, if the loop shows in what only follows it", func() {
		config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).Named("widget").For(&appsv1.Deployment{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				workload := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}
				_, err := controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), workload, func() error { workload.Spec.Replicas = nil; return nil })
				return ctrl.Result{}, err
			}))
		}))
		config.EnableBuiltins = []string{"all"}
		name, labels, many := metav1.ObjectMeta{Name: "app"}, map[string]string{"app": "app"}, int32(5)
		Expect(explore(config, sim.Apply(&appsv1.Deployment{ObjectMeta: name, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}},
		}}), sim.Apply(&autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: name, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "app"}, MinReplicas: &many, MaxReplicas: many,
		}})).Findings).To(ContainElement(And(HaveField("Message", ContainSubstring("only follows")),
			HaveField("Cause", is("fight", `^The update of Deployment app .* undoes what autoscaler writes to spec.replicas`, "CreateOrUpdate(")))))
	})

	It("is the write for one resource to what was made for another", func() {
		Expect(causeOf("interference", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Status.Value != "" {
				return ctrl.Result{}, nil
			}
			if _, err := keep(ctx, c, "shared", func(child *corev1.ConfigMap) { child.Data = map[string]string{"value": w.Spec.Value} }); err != nil {
				return ctrl.Result{}, err
			}
			return ctrl.Result{}, publish(ctx, c, w)
		}, sim.Apply(widget("one", "a")), sim.Settle(), sim.Apply(widget("two", "b")), sim.Settle())).To(
			is("shared-object", `^The update of ConfigMap shared .* made for default/two, .* created .* for default/one\.$`, "CreateOrUpdate("))
	})

	It("is that too, and not an event of its own, if two resources take turns at the object without end", func() {
		config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
			both := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
				return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(configMap("one"))}, {NamespacedName: client.ObjectKeyFromObject(configMap("two"))}}
			})
			return ctrl.NewControllerManagedBy(mgr).Named("widget").Watches(&apis.Widget{}, both).Watches(&corev1.ConfigMap{}, both).
				Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
					return keep(ctx, mgr.GetClient(), "shared", func(child *corev1.ConfigMap) { child.Data = map[string]string{"for": req.Name} })
				}))
		}))
		Expect(explore(config, sim.Apply(widget("one", "a"))).Findings).To(ConsistOf(HaveField("Cause",
			is("shared-object", `^The update of ConfigMap shared .* both for default/one and for default/two, and each wants another value of data\.for\.`, "CreateOrUpdate("))))
	})

	It("is that too if two controllers take turns at it for resources of one name", func() {
		config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) (err error) {
			for _, name := range []string{"left", "right"} {
				err = errors.Join(err, ctrl.NewControllerManagedBy(mgr).Named(name).For(&apis.Widget{}).Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}).
					Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
						return keep(ctx, mgr.GetClient(), req.Name, func(child *corev1.ConfigMap) { child.Data = map[string]string{"for": name} })
					})))
			}
			return err
		}))
		Expect(explore(config, sim.Apply(widget("w", "a"))).Findings).To(ConsistOf(HaveField("Cause",
			is("shared-object", `both for left default/w and for right default/w`, "CreateOrUpdate("))))
	})

	It("is not sought in a status, which may only mirror something else", func() {
		Expect(causeOf("history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Status.Value != "" {
				return ctrl.Result{}, nil
			}
			return ctrl.Result{}, publish(ctx, c, w)
		}, edited...)).To(BeNil())
	})
})

// merge gives a Widget's ConfigMap a key for its value, and never takes one out.
func merge(ctx context.Context, c client.Client, w *apis.Widget) error {
	child := configMap(w.Name)
	child.Data = map[string]string{w.Spec.Value: "on"}
	if c.Create(ctx, child.DeepCopy()) == nil {
		return nil
	}
	return c.Patch(ctx, child, client.MergeFrom(configMap(w.Name)))
}
