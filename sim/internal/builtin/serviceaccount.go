package builtin

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const defaultAccount = "default"

// serviceAccounts keeps a default service account in every active namespace.
type serviceAccounts struct{ *Actor }

func newServiceAccounts(a *Actor) controller { return serviceAccounts{a} }

func (c serviceAccounts) found() {
	for _, namespace := range c.set.server.List(c.kinds.namespace, "") {
		c.set.server.Preload(c.kinds.serviceAccount, newDefaultAccount(namespace.GetName()))
	}
}

func (c serviceAccounts) observe(change *apiserver.Change) {
	k := key{resource: c.kinds.namespace}
	switch {
	case change.Resource == c.kinds.namespace:
		k.name = change.New.GetName()
	case change.Resource == c.kinds.serviceAccount && change.Type == watch.Deleted:
		k.name = change.New.GetNamespace()
	default:
		return
	}
	if c.lacksAccount(k) {
		c.enqueue(k)
	}
}

func (c serviceAccounts) lacksAccount(namespace key) bool {
	e := c.cache.entries[namespace]
	return e != nil && !isTerminating(e.obj) && c.cache.entries[key{c.kinds.serviceAccount, namespace.name, defaultAccount}] == nil
}

func (c serviceAccounts) sync(k key) error {
	if !c.lacksAccount(k) {
		return nil
	}
	_, err := create(c.Actor, c.kinds.serviceAccount, newDefaultAccount(k.name))
	return err
}

func newDefaultAccount(namespace string) *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: defaultAccount}}
}
