package apiserver

import (
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

type budget = policyv1.PodDisruptionBudget

func (c *call) serveEviction() (*Response, error) {
	sent, err := c.decode(evictionType)
	if err != nil {
		return nil, err
	}
	if sent.GetName() != c.name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Eviction object")
	}
	if sent, err = c.admitAction(sent); err != nil {
		return nil, err
	}
	options := ptr.Deref(sent.(*policyv1.Eviction).DeleteOptions, metav1.DeleteOptions{})
	if c.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	if err := c.setDeleteOptions(&options); err != nil {
		return nil, err
	}
	if err := c.evict(); err != nil {
		return nil, err
	}
	return c.respondSuccess(http.StatusCreated, nil), nil
}

func (c *call) evict() error {
	live, err := c.get()
	if err != nil {
		return err
	}
	if err := c.spendBudget(live.Object.(*corev1.Pod)); err != nil {
		return err
	}
	marked, err := c.overwriteAsIs(func(obj kinds.Object) error {
		setPodCondition(obj.(*corev1.Pod), corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
		})
		return c.checkPreconditions(obj, c.deletion.Preconditions)
	})
	if err != nil {
		return err
	}
	c.deletion.Preconditions = metav1.NewUIDPreconditions(string(marked.Object.GetUID()))
	_, err = c.delete()
	return err
}

// spendBudget takes one disruption from the budget that protects a Pod, if one does.
func (c *call) spendBudget(pod *corev1.Pod) error {
	idle := []corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed}
	if pod.DeletionTimestamp != nil || slices.Contains(idle, pod.Status.Phase) {
		return nil
	}
	budgets := slices.DeleteFunc(typed[*budget](c.server.objects(disruptionBudgets, c.namespace)), func(b *budget) bool { return !covers(b, pod) })
	switch {
	case len(budgets) > 1:
		return failure(http.StatusInternalServerError, "", "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.")
	case len(budgets) == 0 || !kinds.IsPodReady(pod) && sparesUnready(budgets[0]):
		return nil
	}
	spend := c.server.callOn(c.server.catalog.Load().families[disruptionBudgets], c.by, "update", c.namespace, budgets[0].Name)
	spend.subresource, spend.dryRun = "status", c.dryRun
	_, err := spend.overwriteAsIs(func(obj kinds.Object) error { return disrupt(obj.(*budget), pod.Name) })
	return err
}

func disrupt(b *budget, pod string) error {
	switch {
	case b.Status.ObservedGeneration < b.Generation:
		const retryAfter = 10
		return overBudget(retryAfter, fmt.Sprintf("The disruption budget %s is still being processed by the server.", b.Name))
	case b.Status.DisruptionsAllowed <= 0:
		return overBudget(0, fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently", b.Name, b.Status.DesiredHealthy, b.Status.CurrentHealthy))
	}
	b.Status = *b.Status.DeepCopy()
	b.Status.DisruptionsAllowed--
	if b.Status.DisruptedPods == nil {
		b.Status.DisruptedPods = map[string]metav1.Time{}
	}
	b.Status.DisruptedPods[pod] = timestamp()
	return nil
}

func overBudget(retryAfter int, cause string) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: cause}}
	return err
}

func covers(b *budget, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels))
}

// sparesUnready says whether a Pod that is not ready may go without counting against the budget.
func sparesUnready(b *budget) bool {
	return ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow ||
		b.Status.DesiredHealthy > 0 && b.Status.CurrentHealthy >= b.Status.DesiredHealthy
}
