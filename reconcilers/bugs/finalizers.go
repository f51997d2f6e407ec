package bugs

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// hold stores the finalizer on the object, unless it is there.
func hold(ctx context.Context, c client.Writer, obj client.Object) error {
	if !controllerutil.AddFinalizer(obj, finalizer) {
		return nil
	}
	return c.Update(ctx, obj)
}

// release takes the finalizer off the object, if it is there.
func release(ctx context.Context, c client.Writer, obj client.Object) error {
	if !controllerutil.RemoveFinalizer(obj, finalizer) {
		return nil
	}
	return client.IgnoreNotFound(c.Update(ctx, obj))
}
