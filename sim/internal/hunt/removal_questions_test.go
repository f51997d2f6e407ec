//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// prunesItsNamespace keeps a ServiceAccount in a Namespace that it makes. The buggy operator deletes the others there.
func prunesItsNamespace(ctx context.Context, p pass) (ctrl.Result, error) {
	c, accounts := p.GetClient(), &corev1.ServiceAccountList{}
	err := errors.Join(
		client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}})),
		client.IgnoreAlreadyExists(c.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "deployer"}})),
		c.List(ctx, accounts, client.InNamespace("team")))
	for _, account := range accounts.Items {
		if p.buggy && account.Name != "deployer" && account.Name != "default" {
			err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, &account)))
		}
	}
	return ctrl.Result{RequeueAfter: time.Minute}, err
}

// replacesItsConfig deletes its ConfigMap after an edit, and makes a new one. The buggy operator waits only five minutes for the old one to go.
func replacesItsConfig(ctx context.Context, p pass) (ctrl.Result, error) {
	config, failed := &corev1.ConfigMap{}, "FailedWith "+p.image()
	err := p.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(p.app), config)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return ctrl.Result{}, err
	case p.phase() == failed:
		return ctrl.Result{}, nil
	case config.DeletionTimestamp != nil && p.buggy && time.Since(config.DeletionTimestamp.Time) > 5*time.Minute:
		return ctrl.Result{}, p.setPhase(ctx, true, failed)
	case config.DeletionTimestamp != nil:
		return ctrl.Result{RequeueAfter: time.Minute}, nil
	case err == nil && config.Data["image"] != p.image():
		return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Delete(ctx, config))
	}
	return ctrl.Result{}, p.ensure(ctx, config, func() { config.Data = map[string]string{"image": p.image()} })
}

var _ = DescribeTable("A hunt asks about the deletions of an operator, and not about its fix,", func(r reduction, check, message string) {
	question := ContainElement(about(check, message))
	Expect(r.hunt(true, 80, sim.NoFaults()).Questions).To(question)
	fixed := r.hunt(false, 80, sim.NoFaults())
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(question)
},
	Entry("in a Namespace that it made", prunesItsNamespace,
		"takeover", "app deleted the user's own ServiceAccount team/unrelated, which is in a Namespace that the operator made"),
	Entry("that take longer than its deadline", replacesItsConfig,
		"history", "while another tool's finalizer holds ConfigMap shop for 16 minutes"),
)

// hashesItsSpec rolls its Pods when a hash changes. The buggy operator hashes the count too.
func hashesItsSpec(ctx context.Context, p pass) (ctrl.Result, error) {
	replicas, _, _ := unstructured.NestedInt64(p.app.Object, "spec", "replicas")
	d, hashed := &appsv1.Deployment{}, p.image()
	if p.buggy {
		hashed += fmt.Sprint(replicas)
	}
	return ctrl.Result{}, p.ensure(ctx, d, func() {
		d.Spec.Replicas, d.Spec.Selector = ptr.To(int32(replicas)), &metav1.LabelSelector{MatchLabels: map[string]string{"app": p.app.GetName()}} //nolint:gosec // The schema bounds it.
		d.Spec.Template.ObjectMeta = metav1.ObjectMeta{Labels: d.Spec.Selector.MatchLabels, Annotations: map[string]string{"hash": hashed}}
		if d.Spec.Template.Spec.Containers == nil {
			d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app"}}
		}
		d.Spec.Template.Spec.Containers[0].Image = p.image()
	})
}

var _ = It("A hunt asks about Pods that an edit of their number replaces", func() {
	questions := func(buggy bool) []reports.Finding {
		return hunt(reduction(hashesItsSpec).configWith("replicas: {type: integer, default: 2, minimum: 1, maximum: 5}", buggy), shop).Questions
	}
	Expect(questions(true)).To(ContainElement(And(about("needless-delete", "by one with the same spec and the same data, though only spec.replicas had changed"),
		HaveField("Message", Not(ContainSubstring("undoing"))))))
	Expect(questions(false)).NotTo(ContainElement(HaveField("Check", "needless-delete")))
})

// dropsAtAnError deletes an App whose write has failed.
func dropsAtAnError(ctx context.Context, p pass) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	err := p.ensure(ctx, config, func() { config.Data = map[string]string{"image": p.image()} })
	if apierrors.IsInternalError(err) {
		err = client.IgnoreNotFound(p.GetClient().Delete(ctx, p.app))
	}
	return ctrl.Result{}, err
}

var _ = It("A hunt judges the deletion of a sample, and not the edit that comes too late for it", func() {
	config := reduction(dropsAtAnError).config(true, 700, sim.OnlyFaults("api-error"))
	config.FailFast = false
	Expect(hunt(config, shop).Findings).To(And(ContainElement(about("wrong-delete", "App shop")), Not(ContainElement(about("converged", "is gone")))))
})

// keepsAStatefulSet passes its image on.
func keepsAStatefulSet(ctx context.Context, p pass) (ctrl.Result, error) {
	set := &appsv1.StatefulSet{}
	return ctrl.Result{}, p.ensure(ctx, set, func() {
		if set.Spec.Selector == nil {
			set.Spec.Replicas, set.Spec.Selector = ptr.To[int32](2), &metav1.LabelSelector{MatchLabels: map[string]string{"app": p.app.GetName()}}
			set.Spec.Template.Labels, set.Spec.Template.Spec.Containers = set.Spec.Selector.MatchLabels, []corev1.Container{{Name: "app"}}
			set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
			}}}
		}
		set.Spec.Template.Spec.Containers[0].Image = p.image()
	})
}

var _ = It("A hunt asks once about a Pod that a StatefulSet does not replace, and says why it stays", func() {
	Expect(reduction(keepsAStatefulSet).hunt(false, 80, sim.NoFaults()).Questions).To(And(
		ContainElement(about("history", "its StatefulSet does not replace a Pod of an earlier template")),
		Not(ContainElement(about("history", "PersistentVolumeClaim")))))
})

// deletesItsClaims is from https://github.com/strimzi/strimzi-kafka-operator/issues/476. The buggy operator forgets those of earlier replicas.
func deletesItsClaims(ctx context.Context, p pass) (ctrl.Result, error) {
	replicas, _, _ := unstructured.NestedInt64(p.app.Object, "spec", "replicas")
	set, labels := &appsv1.StatefulSet{}, map[string]string{"app": hash(p.app.GetName())}
	if p.app.GetDeletionTimestamp() == nil {
		if controllerutil.AddFinalizer(p.app, "example.com/claims") {
			return ctrl.Result{}, p.GetClient().Update(ctx, p.app)
		}
		return ctrl.Result{}, p.ensure(ctx, set, func() {
			if set.Spec.Replicas = ptr.To(int32(min(replicas, 3))); set.Spec.Selector == nil { //nolint:gosec // It is small.
				set.Spec.Selector, set.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
				set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "server:1"}}
				set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
					AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
					Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
				}}}
			}
		})
	}
	if !p.buggy {
		replicas = 3
	}
	for i := range replicas {
		name := metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: fmt.Sprintf("data-%s-%d", p.app.GetName(), i)}
		if err := client.IgnoreNotFound(p.GetClient().Delete(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: name})); err != nil {
			return ctrl.Result{}, err
		}
	}
	controllerutil.RemoveFinalizer(p.app, "example.com/claims")
	return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Update(ctx, p.app))
}

var _ = It("A hunt deletes a sample that has been scaled down, and asks about the claims that its operator leaves", func() {
	const replicas = "replicas: {type: integer, default: 2, minimum: 1, maximum: 3}"
	left := ContainElement(And(ContainSubstring("deleting the samples"), ContainSubstring("PersistentVolumeClaim data-shop-1 is still there")))
	Expect(reduction(deletesItsClaims).huntWith(replicas, true)).To(left)
	Expect(reduction(deletesItsClaims).huntWith(replicas, false)).NotTo(left)
})
