package builtin

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	revisionAnnotation        = "deployment.kubernetes.io/revision"
	revisionHistoryAnnotation = "deployment.kubernetes.io/revision-history"
	desiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas"
	maxReplicasAnnotation     = "deployment.kubernetes.io/max-replicas"
	maxRevisionHistoryLength  = 2000
	templateHashLabel         = appsv1.DefaultDeploymentUniqueLabelKey
)

// unsharedAnnotations are those that a Deployment does not pass on to its ReplicaSet.
var unsharedAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, appsv1.DeprecatedRollbackTo,
	revisionAnnotation, revisionHistoryAnnotation, desiredReplicasAnnotation, maxReplicasAnnotation,
}

// deployments gives each template of a Deployment a ReplicaSet, and moves replicas between them.
type deployments struct{ *Actor }

func newDeployments(a *Actor) controller { return deployments{a} }

func (c deployments) observe(change *apiserver.Change) {
	switch change.Resource {
	case c.kinds.deployment:
		c.enqueueChanged(change)
	case c.kinds.replicaSet:
		c.enqueueOwners(change, c.kinds.deployment)
	case c.kinds.pod:
		c.observePod(change.New.(*corev1.Pod))
	}
}

// observePod wakes a Deployment that recreates, since it waits for its old Pods themselves.
func (c deployments) observePod(pod *corev1.Pod) {
	set := c.cache.controllerOf(pod, c.kinds.replicaSet)
	if set == nil || isActive(pod) {
		return
	}
	if e := c.cache.controllerOf(set.obj, c.kinds.deployment); e != nil && recreates(e.obj.(*appsv1.Deployment)) {
		c.enqueueAmong(e.key, c.cache.count(ownedBy(set.obj.GetUID())))
	}
}

func recreates(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// A rollout is one sync of a Deployment.
type rollout struct {
	*Actor
	key        key
	deployment *appsv1.Deployment
	current    *appsv1.ReplicaSet   // the one with the Deployment's template, or nil
	old        []*appsv1.ReplicaSet // the others, oldest first
	status     appsv1.DeploymentStatus
}

func (c deployments) sync(k key) error {
	d, ok := get[*appsv1.Deployment](c.cache, k)
	if !ok {
		return nil
	}
	sets, err := claim[*appsv1.ReplicaSet](c.Actor, owner{k.resource, d}, c.kinds.replicaSet, nil)
	if err != nil {
		return err
	}
	r := &rollout{Actor: c.Actor, key: k, deployment: d, status: *d.Status.DeepCopy()}
	r.classify(sets)
	return cmp.Or(r.advance(), r.publish())
}

// classify takes the sets in order of name. Of several with the Deployment's template the oldest is
// current, and then the first by name: its revision is about to be raised, and so cannot decide.
func (r *rollout) classify(sets []*appsv1.ReplicaSet) {
	wanted := templateIdentity(&r.deployment.Spec.Template)
	for _, set := range sets {
		if (r.current == nil || set.CreationTimestamp.Before(&r.current.CreationTimestamp)) && templateIdentity(&set.Spec.Template) == wanted {
			r.current = set
		}
	}
	r.old = filter(sets, func(set *appsv1.ReplicaSet) bool { return set != r.current })
	slices.SortStableFunc(r.old, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(revisionOf(a), revisionOf(b)))
	})
}

func (r *rollout) all() []*appsv1.ReplicaSet {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clip(r.old), r.current)
}

// advance makes the rollout's next step, and works out the status.
func (r *rollout) advance() error {
	defer r.countReplicas()
	if isTerminating(r.deployment) {
		return r.refreshCurrent()
	}
	r.notePause()
	if err := r.refreshCurrent(); err != nil {
		return err
	}
	if r.deployment.Spec.Paused || r.isRescaled() {
		return r.rescale()
	}
	step := r.roll
	if recreates(r.deployment) {
		step = r.recreate
	}
	if err := step(); err != nil {
		return err
	}
	r.countReplicas()
	r.noteProgress()
	if r.isComplete() {
		return r.pruneHistory()
	}
	return nil
}

// annotatedNumber returns 0 for an annotation that is missing or is no number.
func annotatedNumber(obj kinds.Object, annotation string) int64 {
	text, ok := obj.GetAnnotations()[annotation]
	if !ok {
		return 0
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func revisionOf(set *appsv1.ReplicaSet) int64 { return annotatedNumber(set, revisionAnnotation) }

// currentAnnotations returns the annotations that the current ReplicaSet should have, given those it has.
func (r *rollout) currentAnnotations(set *appsv1.ReplicaSet) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, set.Annotations)
	for name, value := range r.deployment.Annotations {
		if !slices.Contains(unsharedAnnotations, name) {
			annotations[name] = value
		}
	}
	next := int64(1)
	for _, old := range r.old {
		next = max(next, revisionOf(old)+1)
	}
	if revisionOf(set) < next {
		rememberRevision(annotations)
		annotations[revisionAnnotation] = strconv.FormatInt(next, 10)
	}
	return annotations
}

// rememberRevision adds the revision of a ReplicaSet that is being rolled back to to its history.
func rememberRevision(annotations map[string]string) {
	history, ok := annotations[revisionAnnotation]
	if !ok {
		return
	}
	if earlier := annotations[revisionHistoryAnnotation]; earlier != "" && len(earlier) < maxRevisionHistoryLength {
		history = earlier + "," + history
	}
	annotations[revisionHistoryAnnotation] = history
}

func (r *rollout) refreshCurrent() (err error) {
	if r.current == nil {
		return nil
	}
	annotations := r.currentAnnotations(r.current)
	if !maps.Equal(annotations, r.current.Annotations) || r.current.Spec.MinReadySeconds != r.deployment.Spec.MinReadySeconds {
		r.current, err = update(r.Actor, r.kinds.replicaSet, r.current, func(set *appsv1.ReplicaSet) {
			set.Annotations, set.Spec.MinReadySeconds = annotations, r.deployment.Spec.MinReadySeconds
		})
	}
	if r.condition(appsv1.DeploymentProgressing) == nil {
		r.setProgressing(corev1.ConditionTrue, "FoundNewReplicaSet", "Found new replica set "+strconv.Quote(r.current.Name))
	}
	return err
}

func (r *rollout) createCurrent() error {
	set := r.newReplicaSet()
	k := keyOf(r.kinds.replicaSet, set)
	set, err := create(r.Actor, k.resource, set)
	switch {
	case err == nil:
		r.current = set
		r.setProgressing(corev1.ConditionTrue, "NewReplicaSetCreated", "Created new replica set "+strconv.Quote(set.Name))
	case r.isLeftOver(k):
	case apierrors.IsAlreadyExists(err):
		r.status.CollisionCount = ptr.To(ptr.Deref(r.status.CollisionCount, 0) + 1)
	case unlessNamespaceEnds(err) != nil:
		r.setProgressing(corev1.ConditionFalse, "ReplicaSetCreateError", "Failed to create new replica set: "+err.Error())
	}
	return err
}

func (r *rollout) newReplicaSet() *appsv1.ReplicaSet {
	d := r.deployment
	hash := templateHash(&d.Spec.Template, d.Status.CollisionCount)
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       d.Namespace,
			Name:            hashedName(d.Name, hash),
			Labels:          withEntry(d.Spec.Template.Labels, templateHashLabel, hash),
			OwnerReferences: []metav1.OwnerReference{owner{r.key.resource, d}.reference()},
		},
		Spec: appsv1.ReplicaSetSpec{MinReadySeconds: d.Spec.MinReadySeconds, Selector: d.Spec.Selector.DeepCopy(), Template: *d.Spec.Template.DeepCopy()},
	}
	set.Spec.Selector.MatchLabels = withEntry(set.Spec.Selector.MatchLabels, templateHashLabel, hash)
	set.Spec.Template.Labels = maps.Clone(set.Labels)
	set.Annotations = r.currentAnnotations(set)
	r.setReplicas(set, r.allowedReplicas(0))
	return set
}

// pruneHistory deletes the emptied ReplicaSets beyond the history limit, lowest revision first.
func (r *rollout) pruneHistory() error {
	kept := filter(r.old, func(set *appsv1.ReplicaSet) bool { return !isTerminating(set) })
	surplus := len(kept) - int(*r.deployment.Spec.RevisionHistoryLimit)
	slices.SortStableFunc(kept, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	for _, set := range kept[:max(surplus, 0)] {
		if *set.Spec.Replicas > 0 || set.Status.Replicas > 0 || set.Generation > set.Status.ObservedGeneration {
			continue
		}
		if err := r.delete(r.kinds.replicaSet, set, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}
