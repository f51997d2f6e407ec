package recording

import (
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// longestOpeningGap is the longest pause between a watch's first events that is taken for real.
const longestOpeningGap = 24 * time.Hour

// A watchClock tells when watch events happened. They carry no time, but their objects
// hold that of the last write, to the second.
//
// A watch opens with an ADDED event for every object that was already there. Those were written
// before the recording began, so the pauses between them are dropped once they prove to be old.
type watchClock struct {
	now     time.Time
	opened  bool // an event other than ADDED has come
	old     bool // the opening events are the initial state
	version uint64
}

// observe returns the time of an event, or zero. It clears the times of earlier changes that prove to be old.
func (c *watchClock) observe(seen sighting, earlier []Change) time.Time {
	if seen.event == "" {
		return time.Time{}
	}
	at := lastWrite(seen.object)
	if !c.opened && !c.old && c.provesOld(seen, at) {
		c.old, c.now = true, time.Time{}
		for i := range earlier {
			earlier[i].at = time.Time{}
		}
	}
	c.opened = c.opened || seen.event != watch.Added
	if (c.opened || !c.old) && isFresh(seen, at) && at.After(c.now) {
		c.now = at
	}
	return c.now
}

// isFresh reports whether an object's last time can be that of its event. Not every write leaves one.
func isFresh(seen sighting, at time.Time) bool {
	switch seen.event {
	case watch.Deleted:
		return seen.object.GetDeletionTimestamp() != nil
	case watch.Modified:
		return at.After(seen.object.GetCreationTimestamp().Time)
	}
	return true
}

func (c *watchClock) provesOld(seen sighting, at time.Time) bool {
	switch {
	case seen.event == watch.Bookmark:
		return seen.object.GetAnnotations()[metav1.InitialEventsAnnotationKey] != ""
	case !c.now.IsZero() && at.Sub(c.now) > longestOpeningGap:
		return true
	case seen.event != watch.Added:
		return false
	}
	version, _ := strconv.ParseUint(seen.object.GetResourceVersion(), 10, 64)
	inOrder := version >= c.version
	c.version = version
	return !inOrder || seen.object.GetGeneration() > 1 || len(seen.object.GetManagedFields()) > 1
}

// lastWrite returns the latest time that an object's metadata holds.
func lastWrite(object *unstructured.Unstructured) time.Time {
	latest := object.GetCreationTimestamp().Time
	consider := func(t time.Time) {
		if t.After(latest) {
			latest = t
		}
	}
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil {
			consider(entry.Time.Time)
		}
	}
	if due, grace := object.GetDeletionTimestamp(), object.GetDeletionGracePeriodSeconds(); due != nil && grace != nil {
		consider(due.Add(-time.Duration(*grace) * time.Second))
	} else if due != nil {
		consider(due.Time)
	}
	return latest
}
