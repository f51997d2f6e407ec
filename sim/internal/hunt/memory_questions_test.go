//go:build hunt

package hunt_test

import (
	"context"
	"fmt"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

// locking sets each App up under a lock of its own. The buggy operator does not look at that once the work is done.
func locking(lock client.Object) reduction {
	return func(ctx context.Context, p pass) (ctrl.Result, error) {
		lock := lock.DeepCopyObject().(client.Object)
		if p.buggy && p.phase() == "Done" {
			return ctrl.Result{}, nil
		}
		lock.SetName(p.app.GetName())
		lock.SetNamespace(p.app.GetNamespace())
		if err := client.IgnoreAlreadyExists(p.GetClient().Create(ctx, lock)); err != nil {
			return ctrl.Result{}, err
		}
		if err := p.setPhase(ctx, true, "Done"); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Delete(ctx, lock))
	}
}

func lease(seconds *int32) client.Object {
	return &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: ptr.To("apps"), LeaseDurationSeconds: seconds}}
}

var _ = Describe("A hunt, of a lock that a fault leaves behind,", func() {
	faults, held := sim.OnlyFaults("lost-reply"), ContainElement(about("held-lock", "Lease shop is still held"))

	It("asks about a Lease, and not about the fix", func() {
		Expect(locking(lease(nil)).hunt(true, 50, faults).Questions).To(held)
		fixed := locking(lease(nil)).hunt(false, 50, faults)
		Expect(fixed.Findings).To(BeEmpty())
		Expect(fixed.Questions).NotTo(held)
	})

	It("lets a Lease be that expires", func() {
		Expect(locking(lease(ptr.To[int32](60))).hunt(true, 50, faults).Questions).NotTo(held)
	})

	It("finds any other object", func() {
		Expect(locking(&corev1.ConfigMap{}).hunt(true, 50, faults).Findings).
			To(ContainElement(about("divergence", "ConfigMap shop is left at the end")))
	})
})

// counting gives each name of an App a number, as its phase. The buggy operator knows only of those that its own process has given out.
func counting() reduction {
	var memories sync.Map
	return func(ctx context.Context, p pass) (ctrl.Result, error) {
		apps := &unstructured.UnstructuredList{}
		apps.SetGroupVersionKind(p.app.GroupVersionKind())
		if err := p.GetAPIReader().List(ctx, apps); err != nil || p.phase() != "" {
			return ctrl.Result{}, err
		}
		memory, _ := memories.LoadOrStore(p.Manager, map[client.ObjectKey]string{})
		given, key := memory.(map[client.ObjectKey]string), client.ObjectKeyFromObject(p.app)
		for _, other := range apps.Items {
			if number := (pass{app: &other}).phase(); number != "" && !p.buggy {
				given[client.ObjectKeyFromObject(&other)] = number
			}
		}
		if given[key] == "" {
			given[key] = fmt.Sprint(len(given) + 1)
		}
		return ctrl.Result{}, p.setPhase(ctx, true, given[key])
	}
}

var _ = It("A hunt restarts the operator before a second sample, and asks about a number that is given twice", func() {
	twice := ContainElement(about("divergence", `App shop-b ends with status.phase "1", but with "2"`))
	Expect(counting().hunt(true, 170, sim.OnlyFaults("crash")).Questions).To(twice)
	fixed := counting().hunt(false, 170, sim.OnlyFaults("crash"))
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(twice)
})
