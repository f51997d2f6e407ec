package bugs

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

// MutatedLister writes the new status into the lister's own object before it calls
// the server. If the call fails, the retry finds nothing to change. The fix copies
// the object first.
//
// From KubeStellar, https://github.com/kubestellar/kubestellar/pull/3811.
func MutatedLister(ctx context.Context, config *rest.Config, variant Variant) error {
	loop, err := newWidgetLoop(ctx, config)
	if err != nil {
		return err
	}
	return loop.run(ctx, func(ctx context.Context, w *unstructured.Unstructured) error {
		want, _, _ := unstructured.NestedString(w.Object, "spec", "value")
		if have, _, _ := unstructured.NestedString(w.Object, "status", "value"); have == want {
			return nil
		}
		if variant == Fixed {
			w = w.DeepCopy()
		}
		w.Object["status"] = map[string]any{"value": want}
		_, err := loop.client.Namespace(w.GetNamespace()).UpdateStatus(ctx, w, metav1.UpdateOptions{})
		return err
	})
}
