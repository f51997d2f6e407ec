//go:build hunt

package hunt_test

import (
	"cmp"
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// notesItsAccount says in each App's phase whether the account that it names is there. The buggy operator, from
// https://github.com/Kong/kong-operator/issues/4150, wakes only the Apps in the namespace of an account that has changed.
func notesItsAccount(buggy bool) sim.Operator {
	return sim.Manager("apps", func(mgr ctrl.Manager) error {
		users := func(ctx context.Context, account client.Object) (requests []ctrl.Request) {
			apps := &unstructured.UnstructuredList{}
			apps.SetGroupVersionKind(shop.GroupVersionKind())
			_ = mgr.GetCache().List(ctx, apps)
			for _, a := range apps.Items {
				if !buggy || a.GetNamespace() == account.GetNamespace() {
					requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&a)})
				}
			}
			return requests
		}
		return ctrl.NewControllerManagedBy(mgr).For(app(nil)).Watches(&corev1.ServiceAccount{}, handler.EnqueueRequestsFromMapFunc(users)).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				p := pass{Manager: mgr, app: app(nil)}
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, p.app); err != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				ref, _, _ := unstructured.NestedStringMap(p.app.Object, "spec", "accountRef")
				err := mgr.GetClient().Get(ctx, client.ObjectKey{Namespace: cmp.Or(ref["namespace"], req.Namespace), Name: ref["name"]}, &corev1.ServiceAccount{})
				return ctrl.Result{}, p.setPhase(ctx, err == nil, "Found")
			}))
	})
}

var _ = Describe("A hunt, of a reference to a given object,", func() {
	questions := func(buggy bool) []reports.Finding {
		config := reduction(nil).configWith("accountRef: {type: object, properties: {name: {type: string}, namespace: {type: string}}}", buggy)
		config.Operators, config.Runs = []sim.Operator{notesItsAccount(buggy)}, 120
		report := hunt(config, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "worker"}},
			app(map[string]any{"image": "app:1", "accountRef": map[string]any{"name": "worker"}}))
		Expect(report.Findings).To(BeEmpty())
		return report.Questions
	}
	missed := ContainElement(about("missed-wakeup", "ServiceAccount other-team/worker"))

	It("moves that object to another namespace", func() {
		Expect(questions(true)).To(missed)
	})

	It("expects no effect of a copy that is the same", func() {
		asked := questions(false)
		Expect(asked).NotTo(missed)
		Expect(asked).NotTo(ContainElement(about("no-effect", "accountRef")))
	})
})
