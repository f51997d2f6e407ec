//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

const parentIndex = "parent"

// A reconciler gives each Widget spec.replicas ConfigMaps, and counts them in its
// status. Its children need no built-in controller, so envtest can run it, and it
// finds them by an index, so its work is linear.
type reconciler struct{ client.Client }

func setup(mgr ctrl.Manager) error {
	err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.ConfigMap{}, parentIndex, func(child client.Object) []string {
		return []string{parentOf(child)}
	})
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&corev1.ConfigMap{}).Complete(reconciler{mgr.GetClient()})
}

func parentOf(child client.Object) string {
	if owner := metav1.GetControllerOf(child); owner != nil {
		return owner.Name
	}
	return ""
}

func (r reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var parent apis.Widget
	if err := r.Get(ctx, req.NamespacedName, &parent); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var children corev1.ConfigMapList
	if err := r.List(ctx, &children, client.InNamespace(req.Namespace), client.MatchingFields{parentIndex: req.Name}); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.resize(ctx, &parent, children.Items); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.report(ctx, &parent, int32(len(children.Items)))
}

func (r reconciler) resize(ctx context.Context, parent *apis.Widget, children []corev1.ConfigMap) error {
	missing := sets.New[string]()
	for i := range parent.Spec.Replicas {
		missing.Insert(fmt.Sprintf("%s-%d", parent.Name, i))
	}
	var errs []error
	for _, child := range children {
		if !missing.Has(child.Name) {
			errs = append(errs, client.IgnoreNotFound(r.Delete(ctx, &child)))
		}
		missing.Delete(child.Name)
	}
	for _, name := range sets.List(missing) {
		errs = append(errs, r.create(ctx, parent, name))
	}
	return errors.Join(errs...)
}

func (r reconciler) create(ctx context.Context, parent *apis.Widget, name string) error {
	child := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: parent.Namespace, Name: name},
		Data:       map[string]string{"parent": parent.Name},
	}
	if err := ctrl.SetControllerReference(parent, child, r.Scheme()); err != nil {
		return err
	}
	// AlreadyExists is retried too: the child may go again before the cache ever shows it.
	return r.Create(ctx, child)
}

func (r reconciler) report(ctx context.Context, parent *apis.Widget, children int32) error {
	if parent.Status.Replicas == children && parent.Status.ObservedGeneration == parent.Generation {
		return nil
	}
	parent.Status.Replicas, parent.Status.ObservedGeneration = children, parent.Generation
	return r.Status().Update(ctx, parent)
}
