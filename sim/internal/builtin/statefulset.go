package builtin

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	statefulSetPodLabel  = appsv1.StatefulSetPodNameLabel
	statefulSetHashLabel = "controller.kubernetes.io/hash"
)

// statefulSets gives each ordinal of a StatefulSet its Pod and its claims.
type statefulSets struct {
	*Actor
	templates templates
}

func newStatefulSets(a *Actor) controller { return statefulSets{a, templates{}} }

func (c statefulSets) observe(change *apiserver.Change) {
	switch {
	case change.Resource == c.kinds.statefulSet:
		c.enqueueChanged(change)
	case change.Resource == c.kinds.pod && !isBinding(change):
		c.enqueueOwners(change, c.kinds.statefulSet)
		if name := change.New.GetName(); change.Type == watch.Deleted && change.New.GetLabels()[statefulSetPodLabel] == name {
			// A Pod that was released has kept its name from the set.
			c.enqueue(key{c.kinds.statefulSet, change.New.GetNamespace(), name[:max(strings.LastIndex(name, "-"), 0)]})
		}
	case change.Resource == c.kinds.revision && change.Type == watch.Deleted:
		delete(c.templates, change.New.GetUID())
		for _, e := range c.cache.selecting(c.kinds.statefulSet, change.New) {
			c.enqueue(e.key)
		}
	case change.Resource == c.kinds.claim && change.Type == watch.Deleted:
		for _, e := range c.cache.selecting(c.kinds.statefulSet, change.New) {
			c.enqueue(e.key)
		}
		for _, pod := range c.cache.find(usingClaim(change.New.GetNamespace(), change.New.GetName())) {
			if e := c.cache.controllerOf(pod.obj, c.kinds.statefulSet); e != nil {
				c.enqueue(e.key)
			}
		}
	}
}

// A roster is one sync of a StatefulSet.
type roster struct {
	history
	templates templates
	stateful  *appsv1.StatefulSet
	// current is the revision that the rollout under way started from.
	current *appsv1.ControllerRevision
	pods    map[int]*corev1.Pod // by ordinal
	budget  int                 // of Pods to create
}

func (c statefulSets) sync(k key) error {
	set, ok := get[*appsv1.StatefulSet](c.cache, k)
	if !ok {
		return nil
	}
	r := &roster{templates: c.templates, stateful: set, pods: map[int]*corev1.Pod{}, budget: burst}
	r.history = history{Actor: c.Actor, owner: owner{k.resource, set}, collisions: ptr.Deref(set.Status.CollisionCount, 0)}
	if err := r.gather(); err != nil {
		return unlessNamespaceEnds(err)
	}
	var err error
	if !isTerminating(set) {
		err = unlessNamespaceEnds(r.advance())
	}
	return cmp.Or(err, r.publish(), r.prune(*set.Spec.RevisionHistoryLimit, r.isInUse))
}

func (r *roster) gather() error {
	pods, err := claim(r.Actor, r.owner, r.kinds.pod, func(pod *corev1.Pod) bool { return r.ordinalOf(pod) >= 0 })
	if err != nil {
		return err
	}
	for _, pod := range pods {
		r.pods[r.ordinalOf(pod)] = pod
	}
	if err := r.adoptEndingRevisions(); err != nil {
		return err
	}
	err = r.load(r.templates, &r.stateful.Spec.Template, statefulSetHashLabel)
	r.current = r.latest
	for _, revision := range r.revisions {
		if revision.Name == r.stateful.Status.CurrentRevision {
			r.current = revision
		}
	}
	return err
}

// adoptEndingRevisions takes the orphans that no other kind of controller would.
func (r *roster) adoptEndingRevisions() error {
	for _, orphan := range objectsOf[*appsv1.ControllerRevision](r.claimable(r.owner, r.kinds.revision)) {
		if isTerminating(orphan) && metav1.GetControllerOfNoCopy(orphan) == nil && !isTerminating(r.stateful) && selects(r.stateful, orphan) {
			adopted, err := update(r.Actor, r.kinds.revision, orphan, func(obj *appsv1.ControllerRevision) { setOwner(obj, r.owner.reference()) })
			if err != nil {
				return err
			}
			r.revisions = append(r.revisions, adopted)
		}
	}
	return nil
}

// ordinalOf returns -1 for a Pod whose name is not one of the set's.
func (r *roster) ordinalOf(pod *corev1.Pod) int {
	suffix, ok := strings.CutPrefix(pod.Name, r.stateful.Name+"-")
	ordinal, err := strconv.ParseUint(suffix, 10, 31)
	if !ok || err != nil {
		return -1
	}
	return int(ordinal)
}

// span returns the first ordinal, and the one after the last.
func (r *roster) span() (first, end int) {
	if ordinals := r.stateful.Spec.Ordinals; ordinals != nil {
		first = int(ordinals.Start)
	}
	return first, first + int(*r.stateful.Spec.Replicas)
}

func (r *roster) isWanted(ordinal int) bool {
	first, end := r.span()
	return first <= ordinal && ordinal < end
}

// partition returns the lowest ordinal that a rolling update reaches.
func (r *roster) partition() int {
	first, _ := r.span()
	if update := r.stateful.Spec.UpdateStrategy.RollingUpdate; update != nil {
		return first + int(ptr.Deref(update.Partition, 0))
	}
	return first
}

func (r *roster) isOrdered() bool {
	return r.stateful.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

func (r *roster) isHealthy(pod *corev1.Pod) bool {
	return pod != nil && isActive(pod) && r.isAvailable(r.owner.key(), pod, r.stateful.Spec.MinReadySeconds)
}

// advance fills the wanted ordinals, then empties the others, then updates. An ordered set takes no
// step while a Pod before it is unhealthy.
func (r *roster) advance() error {
	first, end := r.span()
	var failed error
	for ordinal := first; ordinal < end && r.budget > 0; ordinal++ {
		failed = cmp.Or(failed, r.fill(ordinal))
		// A parallel set works in batches of 1, 2, 4 and so on, and a failure spares the rest of its batch.
		endsBatch := bits.OnesCount(uint(ordinal-first+2)) == 1
		if failed != nil && (endsBatch || r.isOrdered()) || r.isOrdered() && !r.isHealthy(r.pods[ordinal]) {
			return failed
		}
	}
	if failed != nil {
		return failed
	}
	condemned := slices.DeleteFunc(slices.Sorted(maps.Keys(r.pods)), r.isWanted)
	if err := r.scaleDown(condemned); err != nil || r.isOrdered() && len(condemned) > 0 {
		return err
	}
	if r.stateful.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	return r.replaceNext()
}

func (r *roster) fill(ordinal int) error {
	pod := r.pods[ordinal]
	switch {
	case pod == nil:
		return r.createMember(ordinal)
	case hasEnded(pod) && isTerminating(pod):
		return nil
	case hasEnded(pod):
		return r.deletePod(pod)
	case pod.Status.Phase == corev1.PodPending:
		if err := r.createClaims(ordinal); err != nil {
			return err
		}
	case r.isOrdered() && !r.isHealthy(pod):
		return nil
	}
	return cmp.Or(r.keepClaimOwners(ordinal), r.keepIdentity(ordinal))
}

func (r *roster) createMember(ordinal int) error {
	if err := r.createClaims(ordinal); err != nil {
		return err
	}
	r.budget--
	pod, err := create(r.Actor, r.kinds.pod, r.newMember(ordinal))
	if err != nil {
		return err
	}
	r.pods[ordinal] = pod
	return r.keepClaimOwners(ordinal)
}

func (r *roster) memberName(ordinal int) string { return r.stateful.Name + "-" + strconv.Itoa(ordinal) }

func (r *roster) newMember(ordinal int) *corev1.Pod {
	revision := r.latest
	if ordinal < r.partition() {
		revision = r.current
	}
	pod := podFrom(r.owner, r.templates.of(revision).template)
	pod.Name = r.memberName(ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, r.stateful.Spec.ServiceName
	pod.Labels = withEntry(pod.Labels, appsv1.ControllerRevisionHashLabelKey, revision.Name)
	labelMember(pod, ordinal)
	r.mountClaims(pod)
	return pod
}

func labelMember(pod *corev1.Pod, ordinal int) {
	pod.Labels = withEntry(pod.Labels, statefulSetPodLabel, pod.Name)
	pod.Labels[appsv1.PodIndexLabel] = strconv.Itoa(ordinal)
}

func (r *roster) keepIdentity(ordinal int) (err error) {
	if pod := r.pods[ordinal]; pod.Labels[statefulSetPodLabel] != pod.Name {
		r.pods[ordinal], err = update(r.Actor, r.kinds.pod, pod, func(pod *corev1.Pod) { labelMember(pod, ordinal) })
	}
	return err
}

// scaleDown deletes from the highest ordinal. An ordered set deletes one Pod at a time, and an
// unhealthy one only if no lower one is unhealthy too.
func (r *roster) scaleDown(condemned []int) error {
	firstUnhealthy := slices.IndexFunc(condemned, func(ordinal int) bool { return !r.isHealthy(r.pods[ordinal]) })
	for _, ordinal := range condemned {
		if err := r.keepClaimOwners(ordinal); err != nil {
			return err
		}
	}
	for i, ordinal := range slices.Backward(condemned) {
		pod := r.pods[ordinal]
		var err error
		if !isTerminating(pod) && (!r.isOrdered() || r.isHealthy(pod) || i == firstUnhealthy) {
			err = r.deletePod(pod)
		}
		if err != nil || r.isOrdered() {
			return err
		}
	}
	return nil
}

// replaceNext deletes the highest outdated Pod, once all above it are healthy.
func (r *roster) replaceNext() error {
	_, end := r.span()
	for ordinal := end - 1; ordinal >= r.partition(); ordinal-- {
		pod := r.pods[ordinal]
		if pod != nil && podRevision(pod) != r.latest.Name && !isTerminating(pod) {
			return r.deletePod(pod)
		}
		if !r.isHealthy(pod) {
			return nil
		}
	}
	return nil
}

func (r *roster) isInUse(revision *appsv1.ControllerRevision) bool {
	for _, pod := range r.pods {
		if podRevision(pod) == revision.Name {
			return true
		}
	}
	return revision.Name == r.current.Name
}

func (r *roster) publish() error {
	set := r.stateful
	pods := slices.Collect(maps.Values(r.pods))
	at := func(revision *appsv1.ControllerRevision) int32 {
		return count(pods, func(pod *corev1.Pod) bool { return !isTerminating(pod) && podRevision(pod) == revision.Name })
	}
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		Replicas:           int32(len(pods)),
		ReadyReplicas:      count(pods, kinds.IsPodReady),
		AvailableReplicas:  count(pods, func(pod *corev1.Pod) bool { return r.isAvailable(r.owner.key(), pod, set.Spec.MinReadySeconds) }),
		UpdatedReplicas:    at(r.latest),
		UpdateRevision:     r.latest.Name,
		CollisionCount:     &r.collisions,
	}
	if n := *set.Spec.Replicas; set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType &&
		status.Replicas == n && status.UpdatedReplicas == n && status.ReadyReplicas == n {
		r.current = r.latest
	}
	status.CurrentRevision, status.CurrentReplicas = r.current.Name, at(r.current)
	if equality.Semantic.DeepEqual(&status, &set.Status) {
		return nil
	}
	_, err := replaceStatus(r.Actor, r.kinds.statefulSet, set, func(s *appsv1.StatefulSet) { s.Status = *status.DeepCopy() })
	return err
}
