package builtin

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// daemonSets keeps one Pod of each DaemonSet on every node that admits it.
type daemonSets struct {
	*Actor
	templates templates
}

func newDaemonSets(a *Actor) controller { return daemonSets{a, templates{}} }

func (c daemonSets) observe(change *apiserver.Change) {
	switch {
	case change.Resource == c.kinds.daemonSet:
		c.enqueueChanged(change)
	case change.Resource == c.kinds.pod && !isBinding(change):
		c.enqueueOwners(change, c.kinds.daemonSet)
	case change.Resource == c.kinds.revision && change.Type == watch.Deleted:
		delete(c.templates, change.New.GetUID())
		c.enqueueOwners(change, c.kinds.daemonSet)
	case change.Resource == c.kinds.node:
		for _, e := range c.cache.find(allOf(c.kinds.daemonSet)) {
			c.enqueueAmong(e.key, c.cache.count(allOf(c.kinds.node)))
		}
	}
}

// A fleet is one sync of a DaemonSet.
type fleet struct {
	history
	daemonSet *appsv1.DaemonSet
	template  *corev1.PodTemplateSpec // with what the controller adds
	pods      []*corev1.Pod
	posts     []post
}

// A post is a node with the DaemonSet's Pods on it, oldest first. One that has stopped and been
// deleted is not among them, even while a finalizer holds it.
type post struct {
	node    *corev1.Node
	wanted  bool
	present []*corev1.Pod
	live    []*corev1.Pod // those of present that are not terminating
}

func (c daemonSets) sync(k key) (err error) {
	set, ok := get[*appsv1.DaemonSet](c.cache, k)
	if !ok || isTerminating(set) {
		return nil
	}
	f := &fleet{daemonSet: set}
	f.history = history{Actor: c.Actor, owner: owner{k.resource, set}, collisions: ptr.Deref(set.Status.CollisionCount, 0)}
	if err := f.load(c.templates, &set.Spec.Template, appsv1.DefaultDaemonSetUniqueLabelKey); err != nil {
		return unlessNamespaceEnds(err)
	}
	if f.pods, err = claim[*corev1.Pod](c.Actor, f.owner, c.kinds.pod, nil); err != nil {
		return err
	}
	f.template = daemonTemplate(set, f.hash())
	f.survey()
	return cmp.Or(f.advance(), f.publish(), f.prune(*set.Spec.RevisionHistoryLimit, f.isInUse))
}

func (f *fleet) hash() string { return f.latest.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] }

func (f *fleet) isUpdated(pod *corev1.Pod) bool { return podRevision(pod) == f.hash() }

func (f *fleet) isUp(pod *corev1.Pod) bool {
	return f.isAvailable(f.owner.key(), pod, f.daemonSet.Spec.MinReadySeconds)
}

func (f *fleet) isInUse(revision *appsv1.ControllerRevision) bool {
	return slices.ContainsFunc(f.pods, func(pod *corev1.Pod) bool {
		return podRevision(pod) == revision.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]
	})
}

func daemonTemplate(set *appsv1.DaemonSet, hash string) *corev1.PodTemplateSpec {
	template := set.Spec.Template.DeepCopy()
	template.Labels = withEntry(template.Labels, appsv1.DefaultDaemonSetUniqueLabelKey, hash)
	if generation, ok := set.Annotations[appsv1.DeprecatedTemplateGeneration]; ok {
		template.Labels["pod-template-generation"] = generation
	}
	tolerate := func(effect corev1.TaintEffect, taints ...string) {
		for _, taint := range taints {
			toleration := corev1.Toleration{Key: taint, Operator: corev1.TolerationOpExists, Effect: effect}
			template.Spec.Tolerations = slices.DeleteFunc(template.Spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) })
			template.Spec.Tolerations = append(template.Spec.Tolerations, toleration)
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if template.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return template
}

func (f *fleet) survey() {
	slices.SortStableFunc(f.pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	byNode := map[string][]*corev1.Pod{}
	for _, pod := range f.pods {
		if !hasEnded(pod) || !isTerminating(pod) {
			byNode[targetNode(pod)] = append(byNode[targetNode(pod)], pod)
		}
	}
	for _, node := range list[*corev1.Node](f.cache, allOf(f.kinds.node)) {
		p := post{node: node, wanted: f.isFor(node) && admits(node, &f.template.Spec), present: byNode[node.Name]}
		p.live = filter(p.present, func(pod *corev1.Pod) bool { return !isTerminating(pod) })
		f.posts = append(f.posts, p)
	}
}

func (f *fleet) isFor(node *corev1.Node) bool {
	spec := &f.template.Spec
	return (spec.NodeName == "" || spec.NodeName == node.Name) && wantsNode(spec, node) && !repels(node, spec.Tolerations, corev1.TaintEffectNoExecute)
}

// targetNode returns the node that a daemon is on, or is pinned to.
func targetNode(pod *corev1.Pod) string {
	if affinity := pod.Spec.Affinity; pod.Spec.NodeName == "" && affinity != nil && affinity.NodeAffinity != nil {
		for _, t := range ptr.Deref(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
			if len(t.MatchFields) == 1 && len(t.MatchFields[0].Values) == 1 {
				return t.MatchFields[0].Values[0]
			}
		}
	}
	return pod.Spec.NodeName
}

func (f *fleet) createOn(node *corev1.Node) error {
	pod := podFrom(f.owner, f.template)
	pod.Spec.Affinity = cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	pod.Spec.Affinity.NodeAffinity = cmp.Or(pod.Spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Name}},
		}}},
	}
	return f.createPod(pod)
}

// advance staffs the nodes, and once that needs no write goes on with the rolling update.
func (f *fleet) advance() error {
	if err := f.deletePods(filter(f.pods, f.isStranded)); err != nil {
		return err
	}
	settled := true
	for _, p := range f.posts {
		surplus := f.surplus(p)
		vacant := p.wanted && (len(p.present) == 0 || len(p.live) == 0 && f.surge(1) > 0)
		err := f.deletePods(surplus)
		if vacant {
			err = f.createOn(p.node)
		}
		if err != nil {
			return err
		}
		settled = settled && !vacant && len(surplus) == 0
	}
	if !settled || f.daemonSet.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return nil
	}
	return f.roll(filter(f.posts, func(p post) bool { return p.wanted }))
}

// isStranded says whether a Pod still waits to be bound to a node that is gone.
func (f *fleet) isStranded(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && !isTerminating(pod) && targetNode(pod) != "" && f.cache.entries[key{resource: f.kinds.node, name: targetNode(pod)}] == nil
}

// surge returns how many of a number of nodes may have a new Pod beside the old one.
func (f *fleet) surge(nodes int) int32 {
	strategy := f.daemonSet.Spec.UpdateStrategy
	if strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType || strategy.RollingUpdate == nil {
		return 0
	}
	return scaled(strategy.RollingUpdate.MaxSurge, int32(nodes), true)
}

// surplus returns the Pods that should leave a node. Of each kind, outdated and updated, the oldest stays.
func (f *fleet) surplus(p post) []*corev1.Pod {
	if !f.isFor(p.node) {
		return p.live
	}
	seen := map[bool]bool{}
	return filter(p.live, func(pod *corev1.Pod) bool {
		if hasEnded(pod) {
			return true
		}
		duplicate := seen[f.isUpdated(pod)]
		seen[f.isUpdated(pod)] = true
		return duplicate
	})
}

// split returns a post's outdated Pod and its updated one. Either may be nil.
func (f *fleet) split(p post) (outdated, updated *corev1.Pod) {
	for _, pod := range p.live {
		if f.isUpdated(pod) {
			updated = pod
		} else {
			outdated = pod
		}
	}
	return outdated, updated
}

// roll replaces outdated Pods: at once if they are down anyway, and otherwise as the budget allows.
// With a surge the new Pod comes before the old one goes.
func (f *fleet) roll(posts []post) error {
	update := ptr.Deref(f.daemonSet.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	surge := f.surge(len(posts))
	budget := cmp.Or(surge, scaled(update.MaxUnavailable, int32(len(posts)), true), 1) - count(posts, func(p post) bool {
		outdated, updated := f.split(p)
		if surge > 0 {
			return outdated != nil && updated != nil && !f.isUp(updated)
		}
		return !slices.ContainsFunc(p.live, f.isUp)
	})
	for _, p := range posts {
		var err error
		switch outdated, updated := f.split(p); {
		case outdated == nil:
		case updated != nil:
			if surge == 0 || f.isUp(updated) || !kinds.IsPodReady(outdated) {
				err = f.deletePod(outdated)
			}
		case !f.isUp(outdated):
			err = f.replace(p.node, outdated, surge > 0)
		case budget > 0:
			budget--
			err = f.replace(p.node, outdated, surge > 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) replace(node *corev1.Node, outdated *corev1.Pod, surge bool) error {
	if surge {
		return f.createOn(node)
	}
	return f.deletePod(outdated)
}

func (f *fleet) publish() error {
	wanted := filter(f.posts, func(p post) bool { return p.wanted })
	staffed := func(match func(*corev1.Pod) bool) int32 {
		return count(wanted, func(p post) bool { return len(p.present) > 0 && match(p.present[0]) })
	}
	status := appsv1.DaemonSetStatus{
		ObservedGeneration:     f.daemonSet.Generation,
		DesiredNumberScheduled: int32(len(wanted)),
		CurrentNumberScheduled: count(wanted, func(p post) bool { return len(p.present) > 0 }),
		NumberMisscheduled:     count(f.posts, func(p post) bool { return !p.wanted && len(p.present) > 0 }),
		NumberReady:            staffed(kinds.IsPodReady),
		NumberAvailable:        staffed(f.isUp),
		UpdatedNumberScheduled: staffed(f.isUpdated),
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	if f.collisions > 0 {
		status.CollisionCount = ptr.To(f.collisions)
	}
	if equality.Semantic.DeepEqual(&status, &f.daemonSet.Status) {
		return nil
	}
	_, err := replaceStatus(f.Actor, f.kinds.daemonSet, f.daemonSet, func(s *appsv1.DaemonSet) { s.Status = status })
	return err
}
