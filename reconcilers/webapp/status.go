package webapp

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// report writes the app's status, if it changed.
func (r *Reconciler) report(ctx context.Context, app *apis.WebApp, deployment *appsv1.Deployment) error {
	before := app.DeepCopy().Status
	app.Status.ObservedGeneration = app.Generation
	app.Status.ReadyReplicas = deployment.Status.ReadyReplicas
	meta.SetStatusCondition(&app.Status.Conditions, readyCondition(app, deployment))
	if equality.Semantic.DeepEqual(before, app.Status) {
		return nil
	}
	return r.Status().Update(ctx, app)
}

func readyCondition(app *apis.WebApp, deployment *appsv1.Deployment) metav1.Condition {
	want := ptr.Deref(app.Spec.Replicas, 1)
	condition := metav1.Condition{
		Type:               "Ready",
		Status:             metav1.ConditionFalse,
		Reason:             "RollingOut",
		Message:            fmt.Sprintf("%d of %d replicas are ready", deployment.Status.ReadyReplicas, want),
		ObservedGeneration: app.Generation,
	}
	if rolledOut(deployment, want) {
		condition.Status, condition.Reason = metav1.ConditionTrue, "Available"
	}
	return condition
}

func rolledOut(deployment *appsv1.Deployment, want int32) bool {
	status := deployment.Status
	return status.ObservedGeneration == deployment.Generation &&
		status.Replicas == want && status.UpdatedReplicas == want && status.ReadyReplicas == want
}
