package controller

import (
	"cmp"
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "example.com/guestbook/api/v1"
)

// bug plants one of the bugs below.
var bug = os.Getenv("GUESTBOOK_BUG")

// A GuestbookReconciler copies the greeting into a ConfigMap, and then into the status.
type GuestbookReconciler struct{ client.Client }

func (r *GuestbookReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	book := &v1.Guestbook{}
	if err := r.Get(ctx, request.NamespacedName, book); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	page := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: book.Namespace, Name: book.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, page, func() error {
		page.Data = map[string]string{"greeting": book.Spec.Greeting}
		return ctrl.SetControllerReference(book, page, r.Scheme())
	})
	if err != nil && bug == "panic" {
		panic(err)
	}
	if err != nil || book.Status == book.Spec {
		return ctrl.Result{}, err
	}
	book.Status = book.Spec
	err = r.Status().Update(ctx, book)
	if bug == "dropped-conflict" && apierrors.IsConflict(err) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

func (r *GuestbookReconciler) SetupWithManager(mgr ctrl.Manager) error {
	changed := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).For(&v1.Guestbook{}, changed).Owns(&corev1.ConfigMap{}, changed).Complete(r)
}

// A Defaulter is the webhook.
type Defaulter struct{}

func (Defaulter) Default(_ context.Context, book *v1.Guestbook) error {
	book.Spec.Greeting = cmp.Or(book.Spec.Greeting, "hello")
	return nil
}
