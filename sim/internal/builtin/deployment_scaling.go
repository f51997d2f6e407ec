package builtin

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func (r *rollout) desired() int32 { return *r.deployment.Spec.Replicas }

// bounds returns how many Pods a rolling update may have too many, and how many too few.
func (r *rollout) bounds() (surge, unavailable int32) {
	update := r.deployment.Spec.Strategy.RollingUpdate
	if recreates(r.deployment) || update == nil {
		return 0, 0
	}
	surge, unavailable = scaled(update.MaxSurge, r.desired(), true), scaled(update.MaxUnavailable, r.desired(), false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return surge, min(unavailable, r.desired())
}

// scaled resolves a validated number or percentage. Nil is 0.
func scaled(value *intstr.IntOrString, total int32, roundUp bool) int32 {
	if value == nil {
		return 0
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(total), roundUp)
	return int32(n)
}

func (r *rollout) ceiling() int32 {
	surge, _ := r.bounds()
	return int32(min(int64(r.desired())+int64(surge), math.MaxInt32))
}

func (r *rollout) floor() int32 {
	_, unavailable := r.bounds()
	return r.desired() - unavailable
}

func sum(sets []*appsv1.ReplicaSet, field func(*appsv1.ReplicaSet) int32) (total int32) {
	for _, set := range sets {
		total += field(set)
	}
	return total
}

func wantedReplicas(set *appsv1.ReplicaSet) int32    { return *set.Spec.Replicas }
func actualReplicas(set *appsv1.ReplicaSet) int32    { return set.Status.Replicas }
func readyReplicas(set *appsv1.ReplicaSet) int32     { return set.Status.ReadyReplicas }
func availableReplicas(set *appsv1.ReplicaSet) int32 { return set.Status.AvailableReplicas }
func wantsReplicas(set *appsv1.ReplicaSet) bool      { return *set.Spec.Replicas > 0 }

// setReplicas also notes on the ReplicaSet what size the Deployment had at the time.
func (r *rollout) setReplicas(set *appsv1.ReplicaSet, replicas int32) {
	set.Spec.Replicas = &replicas
	set.Annotations = withEntry(set.Annotations, desiredReplicasAnnotation, strconv.Itoa(int(r.desired())))
	set.Annotations[maxReplicasAnnotation] = strconv.Itoa(int(r.ceiling()))
}

func (r *rollout) scale(set *appsv1.ReplicaSet, replicas int32) error {
	if *set.Spec.Replicas == replicas && !r.predatesResize(set) {
		return nil
	}
	stored, err := update(r.Actor, r.kinds.replicaSet, set, func(s *appsv1.ReplicaSet) { r.setReplicas(s, replicas) })
	if i := slices.Index(r.old, set); i >= 0 {
		r.old[i] = stored
	} else {
		r.current = stored
	}
	return err
}

func (r *rollout) predatesResize(set *appsv1.ReplicaSet) bool {
	_, noted := set.Annotations[desiredReplicasAnnotation]
	return noted && wantsReplicas(set) && annotatedNumber(set, desiredReplicasAnnotation) != int64(r.desired())
}

func (r *rollout) isRescaled() bool { return slices.ContainsFunc(r.all(), r.predatesResize) }

// allowedReplicas returns the size that the current ReplicaSet may take now, given the size it has.
func (r *rollout) allowedReplicas(has int32) int32 {
	if recreates(r.deployment) {
		return r.desired()
	}
	return min(r.desired(), max(has, r.ceiling()-sum(r.old, wantedReplicas)))
}

// roll grows the current ReplicaSet as far as the surge allows, or else shrinks the old ones.
func (r *rollout) roll() error {
	if r.current == nil {
		if err := r.createCurrent(); err != nil {
			return err
		}
	}
	if allowed := r.allowedReplicas(*r.current.Spec.Replicas); allowed != *r.current.Spec.Replicas {
		return r.scale(r.current, allowed)
	}
	return r.shrinkOld()
}

// shrinkOld gives up the old replicas that are unavailable anyway, and then as many available ones
// as the floor allows.
func (r *rollout) shrinkOld() error {
	budget := sum(r.old, wantedReplicas) + r.current.Status.AvailableReplicas - r.floor()
	if budget <= 0 || slices.ContainsFunc(r.old, isShrinking) {
		return nil
	}
	spare := sum(r.all(), availableReplicas) - r.floor()
	for _, set := range slices.Clone(r.old) {
		unavailable := min(budget, wantedReplicas(set)-availableReplicas(set))
		available := max(0, min(spare, wantedReplicas(set)-unavailable))
		budget, spare = budget-unavailable, spare-available
		if err := r.scale(set, wantedReplicas(set)-unavailable-available); err != nil {
			return err
		}
	}
	return nil
}

// isShrinking says whether a ReplicaSet's status still counts Pods that it is about to delete.
func isShrinking(set *appsv1.ReplicaSet) bool { return availableReplicas(set) > wantedReplicas(set) }

// recreate empties the old ReplicaSets, and fills the current one once their Pods have ended.
func (r *rollout) recreate() error {
	for _, set := range filter(r.old, wantsReplicas) {
		if err := r.scale(set, 0); err != nil {
			return err
		}
	}
	switch {
	case slices.ContainsFunc(r.old, r.stillRuns):
		return nil
	case r.current == nil:
		return r.createCurrent()
	}
	return r.scale(r.current, r.desired())
}

func (r *rollout) stillRuns(set *appsv1.ReplicaSet) bool {
	return set.Status.Replicas > 0 || r.cache.any(ownedBy(set.UID), func(e *entry) bool {
		pod, ok := e.obj.(*corev1.Pod)
		return ok && !hasEnded(pod)
	})
}

// rescale follows a change of replicas without taking the rollout further.
func (r *rollout) rescale() error {
	all := r.all()
	active := filter(all, wantsReplicas)
	var err error
	switch {
	case len(all) == 0:
	case len(active) == 0:
		err = r.scale(all[len(all)-1], r.desired())
	case len(active) == 1:
		err = r.scale(active[0], r.desired())
	default:
		err = r.scaleInProportion(active)
	}
	if err == nil && r.deployment.Spec.Paused {
		return r.pruneHistory()
	}
	return err
}

// scaleInProportion shares a change of size among the ReplicaSets of a rollout under way. The
// largest takes what rounding leaves over.
func (r *rollout) scaleInProportion(active []*appsv1.ReplicaSet) error {
	total := r.ceiling()
	if r.desired() == 0 {
		total = 0
	}
	left := total - sum(active, wantedReplicas)
	if left > 0 {
		slices.Reverse(active) // among equals the newer grows first, and the older shrinks first
	}
	slices.SortStableFunc(active, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(wantedReplicas(b), wantedReplicas(a)) })
	sizes := make([]int32, len(active))
	for i, set := range active {
		share := r.proportionalSize(set, total) - wantedReplicas(set)
		share = min(max(share, min(left, 0)), max(left, 0))
		sizes[i], left = wantedReplicas(set)+share, left-share
	}
	sizes[0] = max(0, sizes[0]+left)
	for i, set := range active {
		if err := r.scale(set, sizes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) proportionalSize(set *appsv1.ReplicaSet, total int32) int32 {
	before := cmp.Or(annotatedNumber(set, maxReplicasAnnotation), int64(r.deployment.Status.Replicas), 1)
	return int32(math.Round(float64(wantedReplicas(set)) * float64(total) / float64(before)))
}
