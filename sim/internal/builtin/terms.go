package builtin

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A term is something that the cache finds objects by.
type term struct {
	index       index
	resource    *apiserver.Resource
	namespace   string
	name, value string
}

type index uint8

const (
	byOwner index = iota
	byNamespace
	byResource
	byLabel
	bySelector
	byNode
	byClaim
	byVolume
)

func ownedBy(uid types.UID) term { return term{index: byOwner, name: string(uid)} }

func inNamespace(namespace string) term { return term{index: byNamespace, namespace: namespace} }

func allOf(resource *apiserver.Resource) term { return term{index: byResource, resource: resource} }

// onNode finds the Pods that are bound to a node, or for "" those that are bound to none.
func onNode(node string) term { return term{index: byNode, name: node} }

func usingClaim(namespace, claim string) term {
	return term{index: byClaim, namespace: namespace, name: claim}
}

// attaching finds the VolumeAttachments of a volume.
func attaching(volume string) term { return term{index: byVolume, name: volume} }

func (c *cache) termsOf(e *entry) []term {
	terms := append(make([]term, 0, 8), allOf(e.resource))
	if e.namespace != "" {
		terms = append(terms, inNamespace(e.namespace))
	}
	for _, owner := range e.obj.GetOwnerReferences() {
		terms = append(terms, ownedBy(owner.UID))
	}
	if selector := selectorOf(e.obj); selector != nil {
		terms = append(terms, c.rarest(bySelector, e.resource, e.namespace, selector.MatchLabels))
	}
	if isSelectable(e.obj) {
		for name, value := range e.obj.GetLabels() {
			terms = append(terms, term{byLabel, e.resource, e.namespace, name, value})
		}
		terms = append(terms, term{index: byLabel, resource: e.resource, namespace: e.namespace})
	}
	if pod, ok := e.obj.(*corev1.Pod); ok {
		terms = append(terms, onNode(pod.Spec.NodeName))
		for _, claim := range claimNames(pod) {
			terms = append(terms, usingClaim(e.namespace, claim))
		}
	}
	if attachment, ok := e.obj.(*storagev1.VolumeAttachment); ok && attachment.Spec.Source.PersistentVolumeName != nil {
		terms = append(terms, attaching(*attachment.Spec.Source.PersistentVolumeName))
	}
	return terms
}

// sameTerms says whether two versions of an object are found by the same terms.
func sameTerms(old, obj kinds.Object) bool {
	switch old := old.(type) {
	case *corev1.Pod:
		if old.Spec.NodeName != obj.(*corev1.Pod).Spec.NodeName {
			return false
		}
	case *corev1.Service, *corev1.ReplicationController, *policyv1.PodDisruptionBudget:
		return false // their selectors can change
	}
	if isSelectable(obj) && !maps.Equal(old.GetLabels(), obj.GetLabels()) {
		return false
	}
	return slices.EqualFunc(old.GetOwnerReferences(), obj.GetOwnerReferences(), func(a, b metav1.OwnerReference) bool {
		return a.UID == b.UID
	})
}

// isSelectable says whether some controller finds objects of this kind by their labels.
func isSelectable(obj kinds.Object) bool {
	switch obj.(type) {
	case *corev1.Pod, *appsv1.ReplicaSet, *appsv1.ControllerRevision:
		return true
	}
	return false
}

// selectorOf returns nil for an object that selects nothing.
func selectorOf(obj kinds.Object) *metav1.LabelSelector {
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return obj.Spec.Selector
	case *appsv1.ReplicaSet:
		return obj.Spec.Selector
	case *appsv1.StatefulSet:
		return obj.Spec.Selector
	case *appsv1.DaemonSet:
		return obj.Spec.Selector
	case *batchv1.Job:
		return obj.Spec.Selector
	case *policyv1.PodDisruptionBudget:
		return obj.Spec.Selector
	case *corev1.ReplicationController:
		return &metav1.LabelSelector{MatchLabels: obj.Spec.Selector}
	case *corev1.Service:
		if len(obj.Spec.Selector) > 0 {
			return &metav1.LabelSelector{MatchLabels: obj.Spec.Selector}
		}
	}
	return nil
}

// rarest returns the term of the label that the fewest objects are filed under. With no labels it
// returns the term that stands for any label.
func (c *cache) rarest(by index, resource *apiserver.Resource, namespace string, set map[string]string) term {
	best, fewest := term{index: by, resource: resource, namespace: namespace}, -1
	for name, value := range set {
		t := term{by, resource, namespace, name, value}
		if n := c.count(t); fewest < 0 || n < fewest {
			best, fewest = t, n
		}
	}
	return best
}

// candidates returns a term that covers all the objects of a resource that owner selects.
func (c *cache) candidates(resource *apiserver.Resource, owner kinds.Object) term {
	return c.rarest(byLabel, resource, owner.GetNamespace(), selectorOf(owner).MatchLabels)
}

// selecting returns the objects of a resource whose selector matches obj, sorted by key.
func (c *cache) selecting(resource *apiserver.Resource, obj kinds.Object) []*entry {
	if c.count(allOf(resource)) == 0 {
		return nil
	}
	keep := func(e *entry) bool { return selects(e.obj, obj) }
	found := c.collect(nil, term{index: bySelector, resource: resource, namespace: obj.GetNamespace()}, keep)
	for name, value := range obj.GetLabels() {
		found = c.collect(found, term{bySelector, resource, obj.GetNamespace(), name, value}, keep)
	}
	return sortEntries(found)
}

func selects(owner, obj kinds.Object) bool { return matches(selectorOf(owner), obj.GetLabels()) }

// matches spares the common selector, labels alone, the cost of being parsed.
func matches(selector *metav1.LabelSelector, set map[string]string) bool {
	if selector == nil || !hasLabels(set, selector.MatchLabels) {
		return false
	}
	if len(selector.MatchExpressions) == 0 {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func hasLabels(set, wanted map[string]string) bool {
	for name, value := range wanted {
		if actual, ok := set[name]; !ok || actual != value {
			return false
		}
	}
	return true
}
