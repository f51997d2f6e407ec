package builtin

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// quotas keeps the status of each ResourceQuota, which is what admission enforces and adds to.
type quotas struct {
	*Actor
	resource *apiserver.Resource
}

func newQuotas(a *Actor) controller {
	a.set.server.CountQuotas()
	return quotas{a, findResource(a.set.server, "", "ResourceQuota")}
}

func (c quotas) observe(change *apiserver.Change) {
	switch {
	case change.Resource == c.resource && change.Subresource == "":
		c.enqueueChanged(change)
	case c.cache.count(allOf(c.resource)) == 0 || c.wrote(change) || !c.mayAlterUsage(change):
		return
	}
	namespace := change.New.GetNamespace()
	for _, e := range sortEntries(c.cache.collect(nil, allOf(c.resource), func(e *entry) bool { return e.namespace == namespace })) {
		c.enqueueAfter(e.key, crowdDelay)
	}
}

// mayAlterUsage includes a charge to a quota, since the write that it was for may have failed.
func (c quotas) mayAlterUsage(change *apiserver.Change) bool {
	switch change.Resource {
	case c.kinds.pod, c.kinds.service, c.kinds.claim, c.resource:
		return true
	}
	return change.Type != watch.Modified && !isEvent(change.Resource)
}

func (c quotas) sync(k key) (err error) {
	quota, ok := get[*corev1.ResourceQuota](c.cache, k)
	if !ok {
		return nil
	}
	status := corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: c.set.server.QuotaUsage(quota)}
	if !equality.Semantic.DeepEqual(&status, &quota.Status) {
		_, err = replaceStatus(c.Actor, k.resource, quota, func(q *corev1.ResourceQuota) { q.Status = status })
	}
	return err
}
