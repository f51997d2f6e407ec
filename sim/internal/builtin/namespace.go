package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// namespaceGrace is how long the real controller lets a terminating namespace stand before emptying it.
const namespaceGrace = 5 * time.Second

// namespaces empties terminating namespaces, Pods first, and then lets them go.
type namespaces struct{ *Actor }

func newNamespaces(a *Actor) controller { return namespaces{a} }

func (c namespaces) observe(change *apiserver.Change) {
	if change.Resource == c.kinds.namespace {
		if isTerminating(change.New) {
			c.enqueueChanged(change)
		}
		return
	}
	if change.Type == watch.Modified && !isTerminating(change.New) {
		return
	}
	k := key{resource: c.kinds.namespace, name: change.New.GetNamespace()}
	if e := c.cache.entries[k]; e != nil && isTerminating(e.obj) {
		c.enqueueAmong(k, c.cache.count(inNamespace(k.name)))
	}
}

func (c namespaces) sync(k key) error {
	namespace, ok := get[*corev1.Namespace](c.cache, k)
	if !ok || !isTerminating(namespace) || !slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) ||
		!c.elapsed(k, namespace.DeletionTimestamp.Time, namespaceGrace) {
		return nil
	}
	content := c.nextContent(k.name)
	deleted, deleteErr := c.deleteAll(content)
	if deleted > 0 && deleteErr == nil {
		return nil // the deletions bring the key back
	}
	discoveryErr := c.discover()
	namespace, err := c.report(namespace, content, discoveryErr, deleteErr)
	if err != nil || discoveryErr != nil || len(content) > 0 {
		return errors.Join(err, discoveryErr, deleteErr)
	}
	_, err = updateThrough(c.Actor, k.resource, "finalize", namespace, func(n *corev1.Namespace) {
		n.Spec.Finalizers = slices.DeleteFunc(n.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f == corev1.FinalizerKubernetes })
	})
	return err
}

// discover fails while an APIService is not available, since its group may have objects in the namespace.
func (c namespaces) discover() error {
	var failures []string
	for _, stale := range c.set.server.StaleGroups() {
		failures = append(failures, fmt.Sprintf("%[1]s: stale GroupVersion discovery: %[1]s", stale))
	}
	if slices.Sort(failures); failures == nil {
		return nil
	}
	return fmt.Errorf("%d failing: unable to retrieve the complete list of server APIs: %s", len(failures), strings.Join(failures, ", "))
}

// nextContent returns the Pods while there are any, and then everything else.
func (c namespaces) nextContent(namespace string) []*entry {
	pods := c.cache.collect(nil, inNamespace(namespace), func(e *entry) bool { return e.resource == c.kinds.pod })
	if len(pods) > 0 {
		return sortEntries(pods)
	}
	return c.cache.find(inNamespace(namespace))
}

func (c namespaces) deleteAll(content []*entry) (deleted int, errs error) {
	for _, e := range content {
		if !isTerminating(e.obj) {
			errs = errors.Join(errs, client.IgnoreNotFound(c.set.server.DeleteInCollection(
				c.writer, e.resource, e.obj.GetNamespace(), e.obj.GetName(), propagation(metav1.DeletePropagationBackground))))
			deleted++
		}
	}
	return deleted, errs
}

// report says in the namespace's conditions what holds it up.
func (c namespaces) report(namespace *corev1.Namespace, content []*entry, discoveryErr, deleteErr error) (*corev1.Namespace, error) {
	conditions := deletionConditions(content, discoveryErr, deleteErr)
	for i, condition := range conditions {
		conditions[i].LastTransitionTime = now()
		for _, old := range namespace.Status.Conditions {
			if old.Type == condition.Type && old.Status == condition.Status {
				conditions[i].LastTransitionTime = old.LastTransitionTime
			}
		}
	}
	return replaceStatus(c.Actor, c.kinds.namespace, namespace, func(n *corev1.Namespace) { n.Status.Conditions = conditions })
}

func deletionConditions(content []*entry, discoveryErr, deleteErr error) []corev1.NamespaceCondition {
	condition := func(t corev1.NamespaceConditionType, status corev1.ConditionStatus, reason, message string) corev1.NamespaceCondition {
		return corev1.NamespaceCondition{Type: t, Status: status, Reason: reason, Message: message}
	}
	deletion := condition(corev1.NamespaceDeletionContentFailure, corev1.ConditionFalse, "ContentDeleted", "All content successfully deleted, may be waiting on finalization")
	remaining := condition(corev1.NamespaceContentRemaining, corev1.ConditionFalse, "ContentRemoved", "All content successfully removed")
	held := condition(corev1.NamespaceFinalizersRemaining, corev1.ConditionFalse, "ContentHasNoFinalizers", "All content-preserving finalizers finished")
	discovery := condition(corev1.NamespaceDeletionDiscoveryFailure, corev1.ConditionFalse, "ResourcesDiscovered", "All resources successfully discovered")
	if discoveryErr != nil {
		discovery = condition(discovery.Type, corev1.ConditionTrue, "DiscoveryFailed", "Discovery failed for some groups, "+discoveryErr.Error())
	}
	if deleteErr != nil {
		deletion = condition(deletion.Type, corev1.ConditionTrue, "ContentDeletionFailed", "Failed to delete all resource types: "+deleteErr.Error())
	}
	resources, finalizers := tallyContent(content)
	if len(resources) > 0 {
		remaining = condition(remaining.Type, corev1.ConditionTrue, "SomeResourcesRemain",
			"Some resources are remaining: "+describeTally("%s has %d resource instances", resources))
	}
	if len(finalizers) > 0 {
		held = condition(held.Type, corev1.ConditionTrue, "SomeFinalizersRemain",
			"Some content in the namespace has finalizers remaining: "+describeTally("%s in %d resource instances", finalizers))
	}
	return []corev1.NamespaceCondition{
		discovery,
		condition(corev1.NamespaceDeletionGVParsingFailure, corev1.ConditionFalse, "ParsedGroupVersions", "All legacy kube types successfully parsed"),
		deletion, remaining, held,
	}
}

func tallyContent(content []*entry) (resources, finalizers map[string]int) {
	resources, finalizers = map[string]int{}, map[string]int{}
	for _, e := range content {
		resources[e.resource.GVR.Resource+"."+e.resource.GVR.Group]++
		for _, finalizer := range e.obj.GetFinalizers() {
			finalizers[finalizer]++
		}
	}
	return resources, finalizers
}

func describeTally(format string, tally map[string]int) string {
	var parts []string
	for name, count := range tally {
		parts = append(parts, fmt.Sprintf(format, name, count))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
