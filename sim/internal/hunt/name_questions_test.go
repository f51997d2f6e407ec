//go:build hunt

package hunt_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/sim"
)

// takesAnyChild makes a ConfigMap and a ServiceAccount. The fix returns an error for one that is not its own.
func takesAnyChild(ctx context.Context, p pass) (ctrl.Result, error) {
	for _, child := range []client.Object{&corev1.ConfigMap{}, &corev1.ServiceAccount{}} {
		if p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), child) == nil && metav1.GetControllerOf(child) == nil && !p.buggy {
			return ctrl.Result{}, errors.New("the name is taken")
		}
		if err := p.ensure(ctx, child, func() {}); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

// byName keeps a ConfigMap with no owner under a finalizer, and does something to one that it did not label.
func byName(overwrites, deletes bool) reduction {
	return func(ctx context.Context, p pass) (ctrl.Result, error) {
		config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: p.app.GetName()}}
		err := p.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(config), config)
		if client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
		own := err != nil || config.Labels["made-by"] == "apps"
		if p.app.GetDeletionTimestamp() != nil && (own || deletes && p.buggy) {
			if err := client.IgnoreNotFound(p.GetClient().Delete(ctx, config)); err != nil {
				return ctrl.Result{}, err
			}
		}
		return ctrl.Result{}, p.routed(ctx, func(string) error {
			_, err := controllerutil.CreateOrUpdate(ctx, p.GetClient(), config, func() error {
				if own || overwrites && p.buggy {
					config.Labels, config.Data = map[string]string{"made-by": "apps"}, map[string]string{"image": p.image()}
				}
				return nil
			})
			return err
		})
	}
}

var _ = DescribeTable("A hunt gives the user an object under a child's name, and asks once about an operator", func(r reduction, message string) {
	takeover := HaveField("Check", "takeover")
	config := r.config(true, 40, sim.NoFaults())
	Expect(hunt(config, shop).Questions).To(And(
		ContainElement(And(about("takeover", message), HaveField("Accept", "ignore: [{check: takeover}]"))),
		Not(ContainElements(takeover, takeover)),
	))
	fixed := r.hunt(false, 40, sim.NoFaults())
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(ContainElement(HaveField("Message", ContainSubstring("the user's own"))))
},
	Entry("that adopts it", takesAnyChild, "app made App shop an owner of the user's own ConfigMap shop, which has the name of a child; 1 more like it"),
	Entry("that overwrites it", byName(true, false), "app changed data.image of the user's own ConfigMap shop"),
	Entry("that deletes it in the end", byName(false, true), "app deleted the user's own ConfigMap shop"),
)

// joining names a route after an App's namespace and name. The fix puts a dot between them, which no namespace has.
func joining(nameFirst bool) reduction {
	return func(ctx context.Context, p pass) (ctrl.Result, error) {
		first, second, between := p.app.GetNamespace(), p.app.GetName(), "."
		if nameFirst {
			first, second = second, first
		}
		if p.buggy {
			between = "-"
		}
		if p.app.GetDeletionTimestamp() != nil {
			if err := p.routes.Delete(ctx, first+between+second); err != nil {
				return ctrl.Result{}, err
			}
		}
		return ctrl.Result{}, p.routed(ctx, func(string) error { return p.routes.Put(ctx, p.app, first+between+second, p.image()) })
	}
}

var _ = DescribeTable("A hunt asks about an operator, and not about its fix, that joins", func(r reduction) {
	Expect(r.hunt(true, 120, sim.NoFaults()).Questions).To(ContainElement(HaveField("Message", MatchRegexp("^after making App twin/twin-twin and App twin-twin/twin.* Route twin-twin-twin"))))
	fixed := r.hunt(false, 120, sim.NoFaults())
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).To(HaveEach(HaveField("Check", "no-effect")))
},
	Entry("a namespace and a name", joining(false)),
	Entry("a name and a namespace", joining(true)),
)
