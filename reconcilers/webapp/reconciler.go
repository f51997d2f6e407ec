package webapp

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// Finalizer holds a WebApp until its Service is gone.
const Finalizer = "example.com/webapp"

var errOwnerGone = errors.New("the WebApp is being deleted")

// Reconciler keeps each WebApp's children and status in step with its spec.
type Reconciler struct {
	client.Client

	uncached client.Reader
}

// Setup adds a Reconciler to the manager.
func Setup(mgr ctrl.Manager) error {
	return (&Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
}

// SetupWithManager watches WebApps and the kinds that they own.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	r.uncached = mgr.GetAPIReader()
	return ctrl.NewControllerManagedBy(mgr).
		For(&apis.WebApp{}).
		Owns(&corev1.ConfigMap{}).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.Service{}).
		Complete(r)
}

// Reconcile makes one pass over a WebApp.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	app := &apis.WebApp{}
	if err := r.Get(ctx, req.NamespacedName, app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.finalize(ctx, app)
	}
	if controllerutil.AddFinalizer(app, Finalizer) {
		if err := r.Update(ctx, app); err != nil {
			return ctrl.Result{}, fmt.Errorf("adding the finalizer: %w", err)
		}
	}
	return ctrl.Result{}, r.deploy(ctx, app)
}

func (r *Reconciler) deploy(ctx context.Context, app *apis.WebApp) error {
	config, deployment, service := &corev1.ConfigMap{}, &appsv1.Deployment{}, &corev1.Service{}
	if err := r.ensure(ctx, app, config, func() { shapeConfigMap(config, app) }); err != nil {
		return fmt.Errorf("writing the ConfigMap: %w", err)
	}
	if err := r.ensure(ctx, app, deployment, func() { shapeDeployment(deployment, app) }); err != nil {
		return fmt.Errorf("writing the Deployment: %w", err)
	}
	if err := r.ensure(ctx, app, service, func() { shapeService(service, app) }); err != nil {
		return fmt.Errorf("writing the Service: %w", err)
	}
	return r.report(ctx, app, deployment)
}

// ensure reads the child of the app's name, shapes it, and writes it if that changed it.
func (r *Reconciler) ensure(ctx context.Context, app *apis.WebApp, child client.Object, shape func()) error {
	child.SetNamespace(app.Namespace)
	child.SetName(app.Name)
	result, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		shape()
		return r.own(ctx, app, child)
	})
	if err == nil && result != controllerutil.OperationResultNone {
		ctrl.LoggerFrom(ctx).Info("wrote a child", "type", fmt.Sprintf("%T", child), "result", result)
	}
	return err
}

// own makes app the child's controller. Before it adopts a stored child it asks
// the server, because the cache may not yet show the deletion that orphaned it.
func (r *Reconciler) own(ctx context.Context, app *apis.WebApp, child client.Object) error {
	if child.GetUID() != "" && !metav1.IsControlledBy(child, app) {
		current := &apis.WebApp{}
		if err := r.uncached.Get(ctx, client.ObjectKeyFromObject(app), current); err != nil {
			return err
		}
		if current.UID != app.UID || !current.DeletionTimestamp.IsZero() {
			return errOwnerGone
		}
	}
	return ctrl.SetControllerReference(app, child, r.Scheme())
}

func (r *Reconciler) finalize(ctx context.Context, app *apis.WebApp) error {
	if !controllerutil.RemoveFinalizer(app, Finalizer) {
		return nil
	}
	if !controllerutil.ContainsFinalizer(app, metav1.FinalizerOrphanDependents) {
		if err := r.deleteService(ctx, app); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the Service: %w", err)
		}
	}
	return client.IgnoreNotFound(r.Update(ctx, app))
}

// deleteService deletes the very version that it saw the app control.
func (r *Reconciler) deleteService(ctx context.Context, app *apis.WebApp) error {
	service := &corev1.Service{}
	if err := r.Get(ctx, client.ObjectKeyFromObject(app), service); err != nil || !metav1.IsControlledBy(service, app) {
		return err
	}
	return r.Delete(ctx, service, client.Preconditions{UID: &service.UID, ResourceVersion: &service.ResourceVersion})
}
