package bugs

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// poolAddress is the only address that there is to give.
const poolAddress = "192.0.2.1"

// ForgottenAssignments gives load balancers their addresses. It keeps the
// assignments in memory and rebuilds them as it meets each Service, so after a
// restart a waiting Service can take the address that another holds. The fix
// starts with the Services that have one.
//
// From MetalLB, https://github.com/metallb/metallb/issues/1774.
func ForgottenAssignments(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Service{}).
		Complete(&forgottenAssignments{Client: mgr.GetClient(), variant: variant})
}

type forgottenAssignments struct {
	client.Client
	variant  Variant
	restored bool
	holder   types.NamespacedName
}

func (r *forgottenAssignments) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if r.variant == Fixed && !r.restored {
		if err := r.restore(ctx); err != nil {
			return ctrl.Result{}, err
		}
	}
	service := &corev1.Service{}
	err := r.Get(ctx, req.NamespacedName, service)
	if apierrors.IsNotFound(err) && r.holder == req.NamespacedName {
		r.holder = types.NamespacedName{}
	}
	if err != nil || service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if r.holder = cmp.Or(r.holder, req.NamespacedName); r.holder == req.NamespacedName {
		return ctrl.Result{}, r.publish(ctx, service, corev1.LoadBalancerIngress{IP: poolAddress})
	}
	if err := r.publish(ctx, service); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: time.Minute}, nil
}

func (r *forgottenAssignments) restore(ctx context.Context) error {
	var services corev1.ServiceList
	if err := r.List(ctx, &services); err != nil {
		return err
	}
	for i := range services.Items {
		if service := &services.Items[i]; len(service.Status.LoadBalancer.Ingress) > 0 {
			r.holder = client.ObjectKeyFromObject(service)
		}
	}
	r.restored = true
	return nil
}

func (r *forgottenAssignments) publish(ctx context.Context, service *corev1.Service, addresses ...corev1.LoadBalancerIngress) error {
	if len(service.Status.LoadBalancer.Ingress) == len(addresses) {
		return nil
	}
	service.Status.LoadBalancer.Ingress = addresses
	return r.Status().Update(ctx, service)
}
