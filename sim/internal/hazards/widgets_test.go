package hazards

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

// A pass is one reconcile of a Widget.
type pass struct {
	client.Client
	ctx    context.Context
	widget *apis.Widget
	result ctrl.Result
}

// child creates a ConfigMap of the Widget, unless the cache has it.
func (p *pass) child(suffix string) error {
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.widget.Namespace, Name: p.widget.Name + "-" + suffix}}
	if p.Get(p.ctx, client.ObjectKeyFromObject(child), child) == nil {
		return nil
	}
	check(ctrl.SetControllerReference(p.widget, child, p.Scheme()))
	return client.IgnoreAlreadyExists(p.Create(p.ctx, child))
}

// onWidgets is a subject whose four workers give each of some Widgets to work,
// and which has converged when there are so many children in all.
func onWidgets(widgets, children int, work func(*pass) error, options ...sim.ManagerOption) subject {
	s := subject{Config: sim.Config{
		Operators: []sim.Operator{sim.Manager("widgets", setup(work), options...)},
		Converged: func(ctx context.Context, cluster client.Reader) error {
			if n := count(ctx, cluster); n != children {
				return fmt.Errorf("%d children, not %d", n, children)
			}
			return nil
		},
	}}
	for i := range widgets {
		s.steps = append(s.steps, sim.Apply(&apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("w", i)}}))
	}
	return s
}

func setup(work func(*pass) error) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).
			For(&apis.Widget{}).
			Owns(&corev1.ConfigMap{}).
			WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
			Complete(reconcile.AsReconciler(mgr.GetClient(), worker{mgr.GetClient(), work}))
	}
}

type worker struct {
	client client.Client
	work   func(*pass) error
}

func (w worker) Reconcile(ctx context.Context, widget *apis.Widget) (ctrl.Result, error) {
	p := &pass{Client: w.client, ctx: ctx, widget: widget}
	if err := w.work(p); err != nil {
		return ctrl.Result{}, err
	}
	return p.result, nil
}

// count returns the number of ConfigMaps and Pods that have an owner.
func count(ctx context.Context, cluster client.Reader) (n int) {
	configMaps, pods := &corev1.ConfigMapList{}, &corev1.PodList{}
	check(cluster.List(ctx, configMaps))
	check(cluster.List(ctx, pods))
	for _, configMap := range configMaps.Items {
		n += len(configMap.OwnerReferences)
	}
	return n + len(pods.Items)
}

func atMost(limit int) sim.Condition {
	return func(ctx context.Context, cluster client.Reader) error {
		if count(ctx, cluster) > limit {
			return fmt.Errorf("more than %d children", limit)
		}
		return nil
	}
}
