//go:build hunt

package hunt_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

// blindToItsOwnJob runs an image that no field names. The buggy operator takes no notice if that fails.
func blindToItsOwnJob(ctx context.Context, p pass) (ctrl.Result, error) {
	job := &batchv1.Job{}
	if err := p.runJob(ctx, job, "backup:1"); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.setPhase(ctx, job.Status.Succeeded == 0 && (p.buggy || job.Status.Active > 0), "Running")
}

var _ = It("A hunt fails a Job whose image it cannot choose", func() {
	Expect(reduction(blindToItsOwnJob).hunt(true, 100, sim.OnlyFaults("pod-failure")).Questions).To(ContainElement(And(
		about("false-ready", "once a Job has failed"), HaveField("Workload", ContainSubstring(`pods: [{name: "shop-*", outcome: fail, times: 10}]`)))))

	By("giving a rule for Pods with which a test gets the same question")
	pasted := reduction(blindToItsOwnJob).config(true, 1, sim.NoFaults())
	pasted.EnableBuiltins, pasted.EnableChecks = []string{"all"}, []string{"false-ready"}
	pasted.Pods = []sim.PodBehavior{{Name: "shop-*", Outcome: sim.PodFail, Times: 10}}
	Expect(sim.Explore(context.Background(), pasted, sim.Apply(shop))).To(HaveField("Questions", ContainElement(about("false-ready", "marked as failed"))))

	fixed := reduction(blindToItsOwnJob).hunt(false, 100, sim.OnlyFaults("pod-failure"))
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(ContainElement(HaveField("Message", ContainSubstring("once a Job has failed"))))
})

// listsNamespaces notes those that its selector matches, and watches none.
func listsNamespaces(ctx context.Context, p pass) (ctrl.Result, error) {
	selector, _, _ := unstructured.NestedStringMap(p.app.Object, "spec", "nodeSelector")
	namespaces, config := &corev1.NamespaceList{}, &corev1.ConfigMap{}
	if err := p.GetAPIReader().List(ctx, namespaces, client.MatchingLabels(selector)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.ensure(ctx, config, func() { config.Data = map[string]string{"namespaces": strings.Repeat("x", len(namespaces.Items))} })
}

var _ = It("A hunt takes away a label that a sample selects by", func() {
	team := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: map[string]string{"watched": "yes"}}}
	config := reduction(listsNamespaces).config(true, 60, sim.NoFaults())
	config.FailFast = false
	Expect(hunt(config, team, app(map[string]any{"image": "app:1", "nodeSelector": map[string]any{"watched": "yes"}})).Questions).To(
		ContainElement(about("missed-wakeup", "after taking the label watched from Namespace team")))
})

// adopts the ConfigMap that has its App's name.
func adopts(ctx context.Context, p pass) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	return ctrl.Result{}, p.ensure(ctx, config, func() { metav1.SetMetaDataLabel(&config.ObjectMeta, "adopted", "yes") })
}

var _ = It("A hunt does not fail an operator that is too late to adopt the user's object before its owner is replaced", func() {
	own := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Data: map[string]string{"format": "json"}}
	Expect(hunt(reduction(adopts).config(false, 200, sim.NoFaults()), own, shop).Findings).To(BeEmpty())
})
