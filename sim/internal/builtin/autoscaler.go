package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	// LoadAnnotation, on a HorizontalPodAutoscaler, is the number of replicas that its metrics call for.
	LoadAnnotation = "reconsim.test/load"
	// autoscalerPeriod is how often the real controller looks.
	autoscalerPeriod = 15 * time.Second
	// After this many rescales with no edit of the autoscaler, someone is undoing them. It then
	// stops waiting, so that the fight shows as a hot loop and not as a run without end.
	patientRescales = 3
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

// autoscalers keeps the target of each HorizontalPodAutoscaler at its load, within its bounds.
type autoscalers struct {
	*Actor
	resource *apiserver.Resource
	// loads outlast their annotation, which an operator that owns the autoscaler may remove.
	loads map[types.UID]string
	// rescales counts those since each autoscaler was last edited.
	rescales map[key]int
}

func newAutoscalers(a *Actor) controller {
	return autoscalers{a, findResource(a.set.server, autoscalingv2.GroupName, "HorizontalPodAutoscaler"), map[types.UID]string{}, map[key]int{}}
}

func (c autoscalers) observe(change *apiserver.Change) {
	if hpa, ok := change.New.(*autoscaler); ok {
		c.observeAutoscaler(change, hpa)
		return
	}
	concerned := c.cache.collect(nil, allOf(c.resource), func(e *entry) bool {
		target := e.obj.(*autoscaler).Spec.ScaleTargetRef
		return target.Name == change.New.GetName() && target.Kind == change.Resource.GVK.Kind && e.namespace == change.New.GetNamespace()
	})
	for _, e := range sortEntries(concerned) {
		if c.rescales[e.key] < patientRescales || c.set.config.RealTime {
			c.enqueueAfter(e.key, autoscalerPeriod)
		} else {
			c.enqueue(e.key)
		}
	}
}

func (c autoscalers) observeAutoscaler(change *apiserver.Change, hpa *autoscaler) {
	if load, ok := hpa.Annotations[LoadAnnotation]; ok {
		c.loads[hpa.UID] = load
	}
	switch {
	case change.Type == watch.Deleted:
		delete(c.loads, hpa.UID)
		delete(c.rescales, changedKey(change))
		c.forget(changedKey(change))
	case !c.wrote(change):
		delete(c.rescales, changedKey(change))
		c.enqueueAfter(changedKey(change), autoscalerPeriod)
	}
}

func (c autoscalers) sync(k key) error {
	hpa, ok := get[*autoscaler](c.cache, k)
	if !ok {
		return nil
	}
	status := autoscalerStatus{hpa.Status.DeepCopy()}
	scaleErr := c.scale(hpa, status)
	if equality.Semantic.DeepEqual(status.HorizontalPodAutoscalerStatus, &hpa.Status) {
		return scaleErr
	}
	_, err := replaceStatus(c.Actor, k.resource, hpa, func(h *autoscaler) { h.Status = *status.HorizontalPodAutoscalerStatus })
	return errors.Join(scaleErr, err)
}

func (c autoscalers) scale(hpa *autoscaler, status autoscalerStatus) error {
	reference := hpa.Spec.ScaleTargetRef
	target, err := c.readScale(hpa.Namespace, reference.APIVersion, reference.Kind, reference.Name)
	if err == nil && target == nil {
		err = fmt.Errorf("%s %q not found", reference.Kind, reference.Name)
	}
	if err != nil {
		status.set(autoscalingv2.AbleToScale, false, "FailedGetScale", "the HPA controller was unable to get the target's current scale: "+err.Error())
		return nil // a change to the target brings the key back
	}
	status.CurrentReplicas = target.scale.Spec.Replicas
	if status.DesiredReplicas = c.recommend(hpa, status); status.DesiredReplicas == status.CurrentReplicas {
		status.set(autoscalingv2.AbleToScale, true, "ReadyForNewScale", "recommended size matches current size")
		return nil
	}
	target.scale.Spec.Replicas = status.DesiredReplicas
	if err := c.request(target.key, target.version, call{verb: "update", subresource: "scale", body: &target.scale}); err != nil {
		status.set(autoscalingv2.AbleToScale, false, "FailedUpdateScale", "the HPA controller was unable to update the target scale: "+err.Error())
		return err
	}
	c.rescales[keyOf(c.resource, hpa)]++
	status.LastScaleTime = ptr.To(now())
	status.set(autoscalingv2.AbleToScale, true, "SucceededRescale", fmt.Sprintf("the HPA controller was able to update the target scale to %d", status.DesiredReplicas))
	return nil
}

// recommend returns the size that the target should have. With no load that is the least allowed.
func (c autoscalers) recommend(hpa *autoscaler, status autoscalerStatus) int32 {
	least, most := *hpa.Spec.MinReplicas, hpa.Spec.MaxReplicas
	load, err := int64(least), error(nil)
	if text, steered := c.loads[hpa.UID]; steered {
		load, err = strconv.ParseInt(text, 10, 32)
	}
	switch {
	case status.CurrentReplicas == 0 && least > 0:
		status.set(autoscalingv2.ScalingActive, false, "ScalingDisabled", "scaling is disabled since the replica count of the target is zero")
		return 0
	case err != nil:
		status.set(autoscalingv2.ScalingActive, false, "FailedGetResourceMetric",
			fmt.Sprintf("the annotation %s is %q: give a whole number of replicas", LoadAnnotation, c.loads[hpa.UID]))
		return min(max(status.CurrentReplicas, least), most)
	}
	status.set(autoscalingv2.ScalingActive, true, "ValidMetricFound", "the HPA was able to successfully calculate a replica count")
	switch {
	case load < int64(least):
		status.set(autoscalingv2.ScalingLimited, true, "TooFewReplicas", "the desired replica count is less than the minimum replica count")
	case load > int64(most):
		status.set(autoscalingv2.ScalingLimited, true, "TooManyReplicas", "the desired replica count is more than the maximum replica count")
	default:
		status.set(autoscalingv2.ScalingLimited, false, "DesiredWithinRange", "the desired count is within the acceptable range")
	}
	return min(max(int32(load), least), most)
}

type autoscalerStatus struct {
	*autoscalingv2.HorizontalPodAutoscalerStatus
}

func (s autoscalerStatus) set(t autoscalingv2.HorizontalPodAutoscalerConditionType, holds bool, reason, message string) {
	i := slices.IndexFunc(s.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool { return c.Type == t })
	if i < 0 {
		i, s.Conditions = len(s.Conditions), append(s.Conditions, autoscalingv2.HorizontalPodAutoscalerCondition{Type: t})
	}
	condition := &s.Conditions[i]
	if condition.Status != conditionStatus(holds) {
		condition.Status, condition.LastTransitionTime = conditionStatus(holds), now()
	}
	condition.Reason, condition.Message = reason, message
}
