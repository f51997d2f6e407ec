package apiserver

import (
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver/quota"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// CountQuotas tells the server that a controller keeps the status of ResourceQuotas. Admission enforces
// only what that status says, so without one the server warns whoever creates a quota.
func (s *Server) CountQuotas() { s.quotasCounted.Store(true) }

// QuotaUsage returns what a quota's namespace uses of each of its limits, which is its status.used.
func (s *Server) QuotaUsage(q *corev1.ResourceQuota) corev1.ResourceList {
	var namespaced []schema.GroupResource
	for _, r := range s.Resources() {
		if r.Namespaced {
			namespaced = append(namespaced, r.GVR.GroupResource())
		}
	}
	return quota.Usage(q, namespaced, func(resource schema.GroupResource) []kinds.Object { return s.objects(resource, q.Namespace) })
}

// chargeQuotas refuses a write that exceeds a quota, and adds any other to the quotas' status.
// As on the real server the charge stays if the write then fails, until the controller counts again.
func (c *call) chargeQuotas(operation admissionv1.Operation, obj, old kinds.Object) error {
	if c.family.name == resourceQuotas && old == nil && !c.server.quotasCounted.Load() {
		c.warn("reconsim enforces a ResourceQuota only while its built-in controller resource-quota runs: enable that one")
	}
	if obj == nil || c.namespace == "" || !quota.Concerns(c.family.name, c.subresource, old) {
		return nil
	}
	stored := c.server.objects(resourceQuotas, c.namespace)
	if len(stored) == 0 {
		return nil
	}
	quotas := make([]corev1.ResourceQuota, len(stored))
	for i, q := range stored {
		quotas[i] = *q.(*corev1.ResourceQuota).DeepCopy()
	}
	write := admission.NewAttributesRecord(obj, old, c.kind.GVK, c.namespace, c.name, c.kind.GVR(), c.subresource, admission.Operation(operation), nil, c.dryRun, nil)
	for i := 0; i < len(quotas); i++ {
		charged, err := quota.Charge(quotas[i:], write)
		if err != nil || c.dryRun {
			return err
		}
		if !c.server.recordUsage(&quotas[i], &charged[0]) {
			i--
		}
	}
	return nil
}

// recordUsage stores a charged quota. If another write came first, it reads q again and reports false.
func (s *Server) recordUsage(q, charged *corev1.ResourceQuota) bool {
	if quotav1.Equals(q.Status.Used, charged.Status.Used) {
		return true
	}
	_, err := s.Update(self, s.catalog.Load().families[resourceQuotas].resource, "status", charged)
	current, exists := s.object(resourceQuotas, q.Namespace, q.Name)
	if !apierrors.IsConflict(err) || !exists {
		return true
	}
	current.(*corev1.ResourceQuota).DeepCopyInto(q)
	return false
}
