package habits

import (
	"context"
	"crypto/rand"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// RandomSecret makes a password once, so that no two runs end in the same state.
func RandomSecret(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		secret := &corev1.Secret{ObjectMeta: childMeta(w), StringData: map[string]string{"password": rand.Text()}}
		return ctrl.Result{}, createUnlessCached(ctx, mgr.GetClient(), secret)
	}, &corev1.Secret{})
}

// StartTime records when it first saw the Widget, which faults can delay.
func StartTime(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		if w.Status.StartTime != nil {
			return ctrl.Result{}, nil
		}
		w.Status.StartTime = ptr.To(metav1.Now())
		return ctrl.Result{}, mgr.GetClient().Status().Update(ctx, w)
	})
}

// AlreadyExists creates a child that its cache lacks. If the cache was only
// behind, the server refuses, and the pass fails and is tried again.
func AlreadyExists(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		if err := createUnlessCached(ctx, mgr.GetClient(), &corev1.ConfigMap{ObjectMeta: childMeta(w)}); err != nil {
			return ctrl.Result{}, err
		}
		w.Status.ObservedGeneration = w.Generation
		return ctrl.Result{}, mgr.GetClient().Status().Update(ctx, w)
	}, &corev1.ConfigMap{})
}

func createUnlessCached(ctx context.Context, c client.Client, child client.Object) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(child), child); !apierrors.IsNotFound(err) {
		return err
	}
	return c.Create(ctx, child)
}
