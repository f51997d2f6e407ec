package apiserver

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A removal is how a delete ended: with the object gone, or only marked.
type removal struct {
	*codec.Document
	gone bool
}

func (c *call) serveDelete() (*Response, error) {
	result, err := c.delete()
	switch {
	case err != nil:
		return nil, err
	case result.gone && !c.kind.Deletion.ReturnsObject:
		response := c.respondSuccess(http.StatusOK, &metav1.StatusDetails{Name: c.name, Group: c.kind.GVK.Group, Kind: c.kind.Resource, UID: result.Object.GetUID()})
		response.Object = result.Object
		return response, nil
	case !result.gone && !ptr.Deref(c.deletion.OrphanDependents, true): //nolint:staticcheck // clients may still send it
		return c.respond(http.StatusAccepted, result.Document)
	}
	return c.respond(http.StatusOK, result.Document)
}

func (c *call) serveDeleteCollection() (*Response, error) {
	meta, items, err := c.list()
	if err != nil {
		return nil, err
	}
	c.ofCollection = true
	for _, item := range items {
		c.name = item.Object.GetName()
		if _, err := c.delete(); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return c.respondList(meta, items)
}

func (c *call) delete() (removal, error) {
	return retry(func() (removal, error) {
		old := c.current()
		if old == nil {
			return removal{}, apierrors.NewNotFound(c.resource(), c.name)
		}
		live, err := c.read(old)
		if err != nil {
			return removal{}, err
		}
		if err := c.checkPreconditions(live.Object, c.deletion.Preconditions); err != nil {
			return removal{}, err
		}
		return c.deleteLive(old, live)
	})
}

func (c *call) deleteLive(old *entry, live *codec.Document) (removal, error) {
	obj := codec.ShallowCopy(live.Object)
	step := c.markDeleted(obj)
	if step == keepWaiting {
		return removal{Document: live}, nil
	}
	if err := c.admitDelete(live.Object); err != nil {
		return removal{}, err
	}
	if step == removeNow {
		d, err := c.remove(old)
		return removal{d, true}, err
	}
	marked, err := c.overwrite(old, live, obj)
	if err != nil || step == markOnly || c.dryRun {
		return removal{marked, step == markAndRemove}, err
	}
	return c.removeMarked(marked)
}

// removeMarked removes an object whose grace period has just been set to nothing.
func (c *call) removeMarked(marked *codec.Document) (removal, error) {
	return retry(func() (removal, error) {
		old := c.current()
		if old == nil || old.Object.GetUID() != marked.Object.GetUID() {
			return removal{marked, true}, nil
		}
		d, err := c.remove(old)
		return removal{d, true}, err
	})
}

func (c *call) remove(old *entry) (*codec.Document, error) {
	if c.dryRun {
		return c.read(old)
	}
	return c.save(old, nil)
}

// A deletionStep is what a delete does to the store.
type deletionStep int

const (
	keepWaiting deletionStep = iota
	markOnly
	markAndRemove
	removeNow
)

// markDeleted changes the metadata of obj as a delete does, and says what is to become of it.
func (c *call) markDeleted(obj kinds.Object) deletionStep {
	rules, fresh := c.kind.Deletion, obj.GetDeletionTimestamp() == nil
	if fresh && rules.Begin != nil {
		obj.SetDeletionTimestamp(ptr.To(timestamp()))
		c.setPropagation(obj)
		rules.Begin(obj)
		return markOnly
	}
	graceful := rules.GracePeriod != nil && (fresh || ptr.Deref(obj.GetDeletionGracePeriodSeconds(), 0) != 0)
	if c.held(obj) || graceful && !c.startGracePeriod(obj) {
		return keepWaiting
	}
	c.setPropagation(obj)
	switch finalizing := len(obj.GetFinalizers()) > 0; {
	case graceful && (finalizing || *obj.GetDeletionGracePeriodSeconds() > 0):
		return markOnly
	case graceful:
		return markAndRemove
	case finalizing:
		setDeadline(obj, timestamp().Time, 0)
		return markOnly
	}
	return removeNow
}

func (c *call) held(obj kinds.Object) bool {
	return c.kind.Deletion.Held != nil && c.kind.Deletion.Held(obj)
}

// startGracePeriod starts the period or shortens it, and reports whether it did either.
func (c *call) startGracePeriod(obj kinds.Object) bool {
	now, requested := timestamp().Time, c.deletion.GracePeriodSeconds
	if ptr.Deref(requested, 0) < 0 {
		requested = ptr.To[int64](1)
	}
	if obj.GetDeletionTimestamp() == nil {
		seconds := c.kind.Deletion.GracePeriod(obj, requested)
		setDeadline(obj, now.Add(time.Duration(seconds)*time.Second), seconds)
		return true
	}
	current := *obj.GetDeletionGracePeriodSeconds()
	if requested == nil || *requested >= current {
		return false
	}
	deadline, seconds := obj.GetDeletionTimestamp().Add(time.Duration(*requested-current)*time.Second), *requested
	if deadline.Before(time.Now()) {
		deadline, seconds = now, min(seconds, 1)
	}
	setDeadline(obj, deadline, seconds)
	return true
}

// setDeadline never moves a deadline back. The first one raises the generation.
func setDeadline(obj kinds.Object, deadline time.Time, graceSeconds int64) {
	existing := obj.GetDeletionTimestamp()
	if existing == nil && obj.GetGeneration() > 0 {
		obj.SetGeneration(obj.GetGeneration() + 1)
	}
	if existing == nil || existing.After(deadline) {
		obj.SetDeletionTimestamp(&metav1.Time{Time: deadline})
	}
	obj.SetDeletionGracePeriodSeconds(&graceSeconds)
}

// setPropagation leaves obj with the one finalizer, if any, that tells the garbage collector the policy.
func (c *call) setPropagation(obj kinds.Object) {
	before := obj.GetFinalizers()
	wanted := c.policyFinalizer(before)
	after := slices.DeleteFunc(slices.Clone(before), func(name string) bool { return isPolicyFinalizer(name) && name != wanted })
	if wanted != "" && !slices.Contains(after, wanted) {
		after = append(after, wanted)
	}
	if !slices.Equal(before, after) {
		obj.SetFinalizers(after)
	}
}

func (c *call) policyFinalizer(finalizers []string) string {
	policy := ptr.Deref(c.deletion.PropagationPolicy, "")
	orphan := c.deletion.OrphanDependents //nolint:staticcheck // clients may still send it
	stated := slices.IndexFunc(finalizers, isPolicyFinalizer)
	switch {
	case c.family.name == events:
		return ""
	case policy == metav1.DeletePropagationOrphan || ptr.Deref(orphan, false):
		return metav1.FinalizerOrphanDependents
	case policy == metav1.DeletePropagationForeground, orphan != nil && c.family.name == namespaces:
		return metav1.FinalizerDeleteDependents
	case policy != "" || orphan != nil:
		return ""
	case stated >= 0:
		return finalizers[stated]
	case c.kind.Deletion.Orphans:
		return metav1.FinalizerOrphanDependents
	}
	return ""
}

func isPolicyFinalizer(name string) bool {
	return name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents
}

func (c *call) checkPreconditions(obj kinds.Object, p *metav1.Preconditions) error {
	var unmet error
	switch {
	case p == nil:
		return nil
	case c.family.name == namespaces:
		return c.checkNamespacePreconditions(obj, p)
	case p.UID != nil && *p.UID != obj.GetUID():
		unmet = fmt.Errorf("the UID in the precondition (%s) does not match the UID in record (%s). The object might have been deleted and then recreated", *p.UID, obj.GetUID())
	case p.ResourceVersion != nil && *p.ResourceVersion != obj.GetResourceVersion():
		unmet = fmt.Errorf("the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). The object might have been modified", *p.ResourceVersion, obj.GetResourceVersion())
	default:
		return nil
	}
	return apierrors.NewConflict(schema.GroupResource{Group: c.family.name.Group, Resource: c.kind.GVK.Kind}, c.name, unmet)
}

// checkNamespacePreconditions differs in its wording only.
func (c *call) checkNamespacePreconditions(obj kinds.Object, p *metav1.Preconditions) error {
	const unmet = "Precondition failed: %[1]s in precondition: %[2]s, %[1]s in object meta: %[3]s"
	switch {
	case p.UID != nil && *p.UID != obj.GetUID():
		return apierrors.NewConflict(namespaces, c.name, fmt.Errorf(unmet, "UID", *p.UID, obj.GetUID()))
	case p.ResourceVersion != nil && *p.ResourceVersion != obj.GetResourceVersion():
		return apierrors.NewConflict(namespaces, c.name, fmt.Errorf(unmet, "ResourceVersion", *p.ResourceVersion, obj.GetResourceVersion()))
	}
	return nil
}
