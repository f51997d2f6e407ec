package bugs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Tombstone mirrors ConfigMaps in memory. Its delete handler assumes that it is
// handed a ConfigMap, but a deletion that a relist discovers comes wrapped in a
// DeletedFinalStateUnknown. The fix unwraps it.
//
// From OPA kube-mgmt, https://github.com/open-policy-agent/kube-mgmt/pull/35.
func Tombstone(ctx context.Context, config *rest.Config, variant Variant) error {
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	informer := informers.NewSharedInformerFactory(kube, 0).Core().V1().ConfigMaps().Informer()
	if _, err := informer.AddEventHandler(&mirror{variant, map[cache.ObjectName]map[string]string{}}); err != nil {
		return err
	}
	informer.RunWithContext(ctx)
	return nil
}

type mirror struct {
	variant  Variant
	policies map[cache.ObjectName]map[string]string
}

func (m *mirror) OnAdd(obj any, _ bool) {
	policy := obj.(*corev1.ConfigMap)
	m.policies[cache.MetaObjectToName(policy)] = policy.Data
}

func (m *mirror) OnUpdate(_, obj any) { m.OnAdd(obj, false) }

func (m *mirror) OnDelete(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok && m.variant == Fixed {
		obj = tombstone.Obj
	}
	delete(m.policies, cache.MetaObjectToName(obj.(*corev1.ConfigMap)))
}
