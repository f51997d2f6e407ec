package builtin

import (
	_ "embed"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	rootCAName            = "kube-root-ca.crt"
	descriptionAnnotation = "kubernetes.io/description"
)

// rootCA is a well-formed certificate that has signed nothing. Its key was never kept.
//
//go:embed rootca.crt
var rootCA string

// rootCAs keeps the ConfigMap kube-root-ca.crt in every active namespace.
type rootCAs struct{ *Actor }

func newRootCAs(a *Actor) controller { return rootCAs{a} }

func (c rootCAs) found() {
	for _, namespace := range c.set.server.List(c.kinds.namespace, "") {
		c.set.server.Preload(c.kinds.configMap, newRootCA(namespace.GetName()))
	}
}

func (c rootCAs) observe(change *apiserver.Change) {
	k := key{c.kinds.configMap, change.New.GetNamespace(), rootCAName}
	if change.Resource == c.kinds.namespace {
		k.namespace = change.New.GetName()
	} else if changedKey(change) != k {
		return
	}
	if c.isStale(k) {
		c.enqueue(k)
	}
}

func (c rootCAs) isStale(k key) bool {
	if configMap, ok := get[*corev1.ConfigMap](c.cache, k); ok {
		return len(configMap.Data) != 1 || configMap.Data[corev1.ServiceAccountRootCAKey] != rootCA || configMap.Annotations[descriptionAnnotation] == ""
	}
	namespace := c.cache.entries[key{resource: c.kinds.namespace, name: k.namespace}]
	return namespace != nil && !isTerminating(namespace.obj)
}

func (c rootCAs) sync(k key) (err error) {
	switch configMap, ok := get[*corev1.ConfigMap](c.cache, k); {
	case !c.isStale(k):
	case ok:
		_, err = update(c.Actor, k.resource, configMap, fillRootCA)
	default:
		_, err = create(c.Actor, k.resource, newRootCA(k.namespace))
	}
	return err
}

func newRootCA(namespace string) *corev1.ConfigMap {
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: rootCAName}}
	fillRootCA(configMap)
	return configMap
}

func fillRootCA(configMap *corev1.ConfigMap) {
	configMap.Data = map[string]string{corev1.ServiceAccountRootCAKey: rootCA}
	configMap.Annotations = withEntry(configMap.Annotations, descriptionAnnotation, "The certificate authority of this cluster's API server.")
}
