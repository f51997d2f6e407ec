//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func annotationsReplaced(ctx context.Context, p pass) (ctrl.Result, error) {
	account := &corev1.ServiceAccount{}
	return ctrl.Result{}, p.ensure(ctx, account, func() {
		if p.buggy {
			account.Annotations = nil
		}
		metav1.SetMetaDataAnnotation(&account.ObjectMeta, "example.com/image", p.image())
	})
}

func defaultStored(ctx context.Context, p pass) (ctrl.Result, error) {
	if spec := p.app.Object["spec"].(map[string]any); p.buggy && spec["secretName"] == nil {
		spec["secretName"] = "standard"
		return ctrl.Result{}, p.GetClient().Update(ctx, p.app)
	}
	return ctrl.Result{}, nil
}

func prunesByName(ctx context.Context, p pass) (ctrl.Result, error) {
	var all corev1.ConfigMapList
	err := errors.Join(p.ensure(ctx, &corev1.ConfigMap{}, func() {}), p.GetClient().List(ctx, &all, client.InNamespace(p.app.GetNamespace())))
	for _, config := range all.Items {
		if config.Name != p.app.GetName() && config.Name != "kube-root-ca.crt" && metav1.GetControllerOf(&config) == nil && p.buggy {
			err = errors.Join(err, client.IgnoreNotFound(p.GetClient().Delete(ctx, &config)))
		}
	}
	return ctrl.Result{}, err
}

func deletesByName(ctx context.Context, p pass) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	if _, wanted, _ := unstructured.NestedMap(p.app.Object, "spec", "nodeSelector"); wanted {
		return ctrl.Result{}, p.ensure(ctx, config, func() {})
	}
	err := p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), config)
	if err == nil && (p.buggy || metav1.IsControlledBy(config, p.app)) {
		err = p.GetClient().Delete(ctx, config)
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// forgetsItsJob runs one for each App, and then deletes it.
func forgetsItsJob(ctx context.Context, p pass) (ctrl.Result, error) {
	if err := p.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(p.app), p.app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: p.app.GetName()}}
	remove := func() error {
		return client.IgnoreNotFound(p.GetClient().Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	}
	if p.phase() == "Done" {
		return ctrl.Result{}, remove()
	}
	err := p.runJob(ctx, job, "migrate:1")
	if err == nil && job.Status.CompletionTime != nil && p.buggy {
		err = remove()
	}
	if err != nil || job.Status.CompletionTime == nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.setPhase(ctx, true, "Done")
}

func keepsNoRecord(ctx context.Context, p pass) (ctrl.Result, error) {
	job := &batchv1.Job{}
	if p.phase() == "Done" && !p.buggy {
		return ctrl.Result{}, nil
	}
	if err := p.runJob(ctx, job, "backup:1"); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.setPhase(ctx, job.Status.CompletionTime != nil, "Done")
}

// givesUpForGood sets its first upgrade a deadline.
func givesUpForGood(ctx context.Context, p pass) (ctrl.Result, error) {
	d := &appsv1.Deployment{}
	if err := errors.Join(p.deploy(ctx, func(c *corev1.Container) { c.Image = p.image() }), p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), d)); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	late := d.Generation == 2 && d.Status.ObservedGeneration == 2 && d.Spec.Template.Spec.Containers[0].Image == p.image() &&
		slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" })
	failed := "FailedWith " + p.image()
	return ctrl.Result{}, p.setPhase(ctx, late || p.buggy && p.phase() == failed, failed)
}

// numbersFromACache gives each App the first number that no other has, as its phase.
func numbersFromACache(ctx context.Context, p pass) (ctrl.Result, error) {
	from, apps := p.GetAPIReader(), &unstructured.UnstructuredList{}
	if apps.SetGroupVersionKind(p.app.GroupVersionKind()); p.buggy {
		from = p.GetCache()
	}
	if err := from.List(ctx, apps); err != nil || p.phase() != "" {
		return ctrl.Result{}, err
	}
	number := 1
	for slices.ContainsFunc(apps.Items, func(other unstructured.Unstructured) bool { return pass{app: &other}.phase() == fmt.Sprint(number) }) {
		number++
	}
	return ctrl.Result{}, p.setPhase(ctx, true, fmt.Sprint(number))
}

func (p pass) runJob(ctx context.Context, job *batchv1.Job, image string) error {
	return p.ensure(ctx, job, func() {
		if job.ResourceVersion == "" {
			job.Spec.Template.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: image}}}
		}
	})
}

// reportsPhase deploys the App's image, and stores whether that is ready. The buggy operator also takes isReady for that.
func (p pass) reportsPhase(ctx context.Context, isReady func(was string) bool) (ctrl.Result, error) {
	d := &appsv1.Deployment{}
	if err := p.deploy(ctx, func(c *corev1.Container) { c.Image = p.image() }); err != nil || p.app.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, err
	}
	if err := p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), d); err != nil {
		return ctrl.Result{RequeueAfter: time.Second}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, p.setPhase(ctx, d.Status.ReadyReplicas > 0 && d.Status.UpdatedReplicas == d.Status.Replicas || p.buggy && isReady(p.phase()), "Ready")
}

func (p pass) phase() string {
	phase, _, _ := unstructured.NestedString(p.app.Object, "status", "phase")
	return phase
}

// setPhase stores a phase if something holds, and otherwise another.
func (p pass) setPhase(ctx context.Context, holds bool, phase string) error {
	if !holds {
		phase = "Not" + phase
	}
	if p.phase() == phase || p.app.GetDeletionTimestamp() != nil {
		return nil
	}
	p.app.Object["status"] = map[string]any{"phase": phase}
	return client.IgnoreNotFound(p.GetClient().Status().Update(ctx, p.app))
}

func readyAtOnce(ctx context.Context, p pass) (ctrl.Result, error) {
	return p.reportsPhase(ctx, func(string) bool { return true })
}

func readyForGood(ctx context.Context, p pass) (ctrl.Result, error) {
	return p.reportsPhase(ctx, func(was string) bool { return was == "Ready" })
}

func readyOnOldPods(ctx context.Context, p pass) (ctrl.Result, error) {
	d := &appsv1.Deployment{}
	if err := errors.Join(p.deploy(ctx, func(c *corev1.Container) { c.Image = p.image() }), p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), d)); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, p.setPhase(ctx, d.Status.ReadyReplicas > 0 && (p.buggy || d.Status.UpdatedReplicas == d.Status.Replicas), "Ready")
}

func blindToFailure(ctx context.Context, p pass) (ctrl.Result, error) {
	job := &batchv1.Job{}
	if err := p.runJob(ctx, job, p.image()); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.setPhase(ctx, job.Status.Succeeded == 0 && (p.buggy || job.Status.Active > 0), "Running")
}

// cordonsAgain takes a terminating App that it has let go for a new one.
func cordonsAgain(ctx context.Context, p pass) (ctrl.Result, error) {
	const finalizer = "example.com/cordon"
	cordon := func(on bool) error {
		patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, on)
		return p.GetClient().Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}, client.RawPatch(types.MergePatchType, patch))
	}
	switch leaving := p.app.GetDeletionTimestamp() != nil; {
	case !leaving && controllerutil.AddFinalizer(p.app, finalizer):
		return ctrl.Result{}, p.GetClient().Update(ctx, p.app)
	case leaving && controllerutil.RemoveFinalizer(p.app, finalizer):
		return ctrl.Result{}, errors.Join(cordon(false), client.IgnoreNotFound(p.GetClient().Update(ctx, p.app)))
	case leaving && !p.buggy:
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, cordon(true)
}

// configAfterPods fills its ConfigMap in only when its Pods run.
func configAfterPods(ctx context.Context, p pass) (ctrl.Result, error) {
	config, d := &corev1.ConfigMap{}, &appsv1.Deployment{}
	err := client.IgnoreNotFound(p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), d))
	return ctrl.Result{}, errors.Join(err, p.ensure(ctx, config, func() {
		if d.Status.ReadyReplicas > 0 {
			config.Data = map[string]string{"FORMED": "true"}
		}
	}), p.deploy(ctx, func(c *corev1.Container) {
		c.Image, c.EnvFrom = p.image(), []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}}}
	}))
}

// dropsASharedRoute gives all Apps one route.
// From https://github.com/strimzi/strimzi-kafka-operator/issues/12132.
func dropsASharedRoute(ctx context.Context, p pass) (ctrl.Result, error) {
	const finalizer = "example.com/route"
	apps, leaving := &unstructured.UnstructuredList{}, p.app.GetDeletionTimestamp() != nil
	apps.SetGroupVersionKind(p.app.GroupVersionKind())
	if err := p.GetAPIReader().List(ctx, apps); err != nil {
		return ctrl.Result{}, err
	}
	switch needed := slices.ContainsFunc(apps.Items, func(a unstructured.Unstructured) bool { return a.GetDeletionTimestamp() == nil }); {
	case !leaving && controllerutil.AddFinalizer(p.app, finalizer):
		return ctrl.Result{}, p.GetClient().Update(ctx, p.app)
	case !leaving:
		return ctrl.Result{RequeueAfter: time.Minute}, p.routes.Put(ctx, p.app, "shared", "")
	case !controllerutil.RemoveFinalizer(p.app, finalizer):
		return ctrl.Result{}, nil
	case p.buggy || !needed:
		if err := p.routes.Delete(ctx, "shared"); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Update(ctx, p.app))
}

var _ = It("A hunt names the delete of an object that the user made", func() {
	Expect(reduction(prunesByName).hunt(true, 30, sim.NoFaults()).Questions).
		To(ContainElement(HaveField("Cause", And(HaveField("Kind", "deleted"), HaveField("Text", HaveSuffix("though the user had made it."))))))
})

var _ = It("A hunt does not hold the question of an install against each edit", func() {
	report := reduction(configAfterPods).hunt(false, 60, sim.NoFaults())
	Expect(report.Questions).To(ContainElement(HaveField("Message", HavePrefix("app changed the data of ConfigMap shop"))))
	Expect(report.Explored.Covered).To(ContainElement(And(HaveField("Name", "races"), HaveField("LeftOut", ContainElement(HavePrefix("editing spec.image"))))))
})

var _ = It("A status that stays wrong is told at the time when that has become too long", func() {
	questions := reduction(readyOnOldPods).hunt(true, 30, sim.NoFaults()).Questions
	story := questions[slices.IndexFunc(questions, func(f reports.Finding) bool { return f.Check == "false-ready" })].Story
	Expect(story[len(story)-1].At - story[len(story)-2].At).To(BeNumerically("~", 4*time.Minute, 5*time.Second))
})

var _ = DescribeTable("A hunt asks about an operator, and not about its fix,", func(r reduction, runs int, faults sim.Faults, check, message string) {
	Expect(r.hunt(true, runs, faults).Questions).To(ContainElement(about(check, message)))
	fixed := r.hunt(false, runs, faults)
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(ContainElement(HaveField("Check", check)))
},
	Entry("that replaces a child's annotations", annotationsReplaced, 30, sim.NoFaults(),
		"overwritten", "the operator removed the annotation example.com/set-by, which the user had put on ServiceAccount shop"),
	Entry("that stores a default in the spec", defaultStored, 20, sim.NoFaults(),
		"overwritten", `the operator changed spec.secretName of the user's App shop from unset to "standard"`),
	Entry("that prunes what is not its own", prunesByName, 30, sim.NoFaults(),
		"history", "after making the samples beside unrelated objects and deleting them, ConfigMap unrelated is missing"),
	Entry("that deletes by name the child that is switched off", deletesByName, 100, sim.NoFaults(),
		"history", "beside the user's own ConfigMap shop and deleting them, ConfigMap shop is missing"),
	Entry("that stops all its Pods for an edit", stopsAllPods, 40, sim.NoFaults(),
		"downtime", "Service shop has no ready Pod for a while, though it has at least 3 before and afterwards"),
	Entry("that goes on with a rollout when it cannot see its health", rollsBlindly, 280, sim.OnlyFaults("api-error"),
		"downtime", "after editing spec.image, Service shop is down to 1 of 3 ready Pods, though it keeps at least half in every undisturbed run"),
	Entry("that goes on with a rollout when the last Pod runs", rollsPastRunningPods, 60, sim.NoFaults(),
		"downtime", "while spec.image cannot work, the operator deleted Pod shop-2, the last that was ready, though the new Pod shop-0 was running and not ready"),
	Entry("that waits for a lost primary", waitsForItsPrimary, 80, sim.OnlyFaults("node-loss"),
		"downtime", "Service shop has no ready Pod for more than 4 minutes after the loss of Pod shop-0, though Pod shop-1 is ready"),
	Entry("that deletes its Job before it notes the result", forgetsItsJob, 120, sim.OnlyFaults("api-error"),
		"repeated-job", "app made Job shop, though the same Job had completed"),
	Entry("that takes its Job for the only record", keepsNoRecord, 30, sim.NoFaults(),
		"repeated-job", "after cleaning up Job shop, app made Job shop"),
	Entry("that gives up on a slow rollout for good", givesUpForGood, 100, sim.NoFaults(),
		"history", "after editing spec.image while no Node takes Pods for 16 minutes"),
	Entry("that finds a free number in its cache", numbersFromACache, 130, sim.NoFaults(),
		"collision", "App shop and App shop-b end with the same status.phase"),
	Entry("that deletes what a second App needs too", dropsASharedRoute, 100, sim.NoFaults(),
		"needless-delete", "the operator deleted Route shared when App shop"),
	Entry("that is ready before its Pods", readyAtOnce, 80, sim.NoFaults(),
		"false-ready", "App shop goes on saying phase: Ready, though its Deployment shop has had no ready Pod"),
	Entry("that stays ready without its Pods", readyForGood, 60, sim.OnlyFaults("node-loss"),
		"false-ready", "under the fault node-loss, App shop goes on saying phase: Ready"),
	Entry("that is ready while its rollout is stuck", readyOnOldPods, 80, sim.NoFaults(),
		"false-ready", "while spec.image cannot work, App shop goes on saying phase: Ready, though its Deployment shop has been stuck in a rollout"),
	Entry("that is running after its Job has failed", blindToFailure, 120, sim.NoFaults(),
		"false-ready", "App shop goes on saying phase: Running, though its Job shop has been marked as failed"),
)

var _ = It("A hunt holds a deletion back, and asks about what stays on a Node", func() {
	left := about("history", "while another tool's finalizer holds it, spec.unschedulable of Node node-1 stays true")
	questions := func(buggy bool) []reports.Finding {
		return reduction(cordonsAgain).hunt(buggy, 100, sim.NoFaults()).Questions
	}
	Expect(questions(true)).To(ContainElement(left))
	Expect(questions(false)).NotTo(ContainElement(HaveField("Check", "history")))
})

// givesAConfigMap makes one for each object of a kind, unless there is one of that name.
func givesAConfigMap(mgr ctrl.Manager, kind client.Object, suffix string) error {
	return ctrl.NewControllerManagedBy(mgr).For(kind).Owns(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		owner, child := kind.DeepCopyObject().(client.Object), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name + suffix}}
		if err := mgr.GetClient().Get(ctx, req.NamespacedName, owner); err != nil || owner.GetDeletionTimestamp() != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{}, errors.Join(ctrl.SetControllerReference(owner, child, mgr.GetScheme()), client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, child)))
	}))
}

var _ = DescribeTable("A hunt gives samples of two kinds one name", func(suffix string, questions OmegaMatcher) {
	config := plain.config(60)
	config.Scheme, config.CRDs, config.Faults = apis.NewScheme(), append(config.CRDs, apis.CRDs()), sim.NoFaults()
	config.Ignore = []sim.Ignore{{Check: "no-effect"}}
	config.Operators = []sim.Operator{sim.Manager("both", func(mgr ctrl.Manager) error {
		return errors.Join(givesAConfigMap(mgr, app(nil), "-config"), givesAConfigMap(mgr, &apis.Widget{}, suffix))
	})}
	Expect(hunt(config, shop, &apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: "w"}}).Questions).To(questions)
},
	Entry("and asks if their children collide", "-config", ContainElement(about("interference", "after giving a Widget the name of App shop"))),
	Entry("and is content if they do not", "-widget", Not(ContainElement(HaveField("Check", "interference")))),
)

var _ = It("A hunt does not compare the children of two samples that have generated names and no owner", func() {
	config := plain.config(60)
	config.Scheme, config.CRDs, config.Faults = apis.NewScheme(), []string{apis.CRDs()}, sim.NoFaults()
	config.Operators = []sim.Operator{sim.Manager("labels", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
			var made corev1.ConfigMapList
			labels := map[string]string{"of": r.Namespace + "." + r.Name}
			if err := mgr.GetAPIReader().List(ctx, &made, client.MatchingLabels(labels)); err != nil || len(made.Items) > 0 {
				return ctrl.Result{}, err
			}
			return ctrl.Result{}, mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-public", GenerateName: "slot-", Labels: labels}})
		}))
	})}
	Expect(hunt(config, &apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: "w"}}).Questions).NotTo(ContainElement(HaveField("Check", "interference")))
})
