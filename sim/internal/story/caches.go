package story

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A cache is what one informer of one process has been sent.
type cache struct {
	process, lane string
	scope         trace.Ref
	selector      labels.Selector
	version       uint64
	objects       map[trace.Ref]*trace.Change
}

// covers reports whether the cache is meant to hold an object as a change left it.
func (c *cache) covers(change *trace.Change) bool {
	if change == nil || change.New == nil {
		return false
	}
	o := change.Object
	return o.Group == c.scope.Group && o.Kind == c.scope.Kind && (c.scope.Namespace == "" || c.scope.Namespace == o.Namespace) &&
		c.selector.Matches(labels.Set(change.New.GetLabels()))
}

func (c *cache) name() string {
	if c.lane == c.scope.Kind {
		return c.process
	}
	return c.process + " (" + c.lane + ")"
}

// A comparison follows the caches and the server through a run.
type comparison struct {
	history []*trace.Change
	stored  map[trace.Ref]*trace.Change
	caches  []*cache
	// row is the timeline's latest, and is 0 before that begins.
	row    int
	copies []reports.CachedObject
}

// Caches returns what each cache held beside the server, wherever that changed. It leaves
// out the objects that the cluster began with, and caches that select by field.
func (a *Account) Caches() []reports.CachedObject {
	c := &comparison{stored: map[trace.Ref]*trace.Change{}}
	for _, e := range a.entries {
		if c.row == 0 && a.rows[e] > 0 {
			c.row = a.rows[e]
			for _, held := range c.caches {
				c.compareAll(held)
			}
		}
		c.row = max(c.row, a.rows[e])
		c.take(e)
	}
	return c.copies
}

func (c *comparison) take(e *trace.Entry) {
	for _, change := range e.Changes {
		was := c.stored[change.Object]
		c.history, c.stored[change.Object] = append(c.history, change), change
		for _, held := range c.caches {
			if held.covers(change) || held.covers(was) {
				c.compare(held, change.Object)
			}
		}
	}
	switch {
	case e.Kind == trace.Note && e.Verb == "start":
		for _, held := range c.caches {
			if held.process == e.Actor {
				c.list(held, 0)
			}
		}
	case e.Kind == trace.Request && (e.Verb == "watch" || e.Version != 0) && e.Err == nil:
		c.open(e)
	case e.Kind == trace.Reply && e.Request.Version != 0:
		c.send(e.Request)
	case e.Kind == trace.Event:
		c.send(e)
	}
}

func (c *comparison) cacheOf(e *trace.Entry) *cache {
	if i := slices.IndexFunc(c.caches, func(held *cache) bool { return held.process == e.Actor && held.lane == e.Lane }); i >= 0 {
		return c.caches[i]
	}
	return nil
}

func (c *comparison) open(request *trace.Entry) {
	selector, err := labels.Parse(request.Query.Get("labelSelector"))
	if err == nil && request.Query.Get("fieldSelector") == "" && c.cacheOf(request) == nil {
		held := &cache{process: request.Actor, lane: request.Lane, scope: request.Object, selector: selector, objects: map[trace.Ref]*trace.Change{}}
		c.caches = append(c.caches, held)
		c.compareAll(held)
	}
}

// send gives a cache a list or an event.
func (c *comparison) send(e *trace.Entry) {
	held := c.cacheOf(e)
	switch {
	case held == nil:
	case e.Verb == "list" && e.Version > held.version:
		c.list(held, e.Version)
	case e.Verb != "list":
		delete(held.objects, e.Object)
		for _, change := range slices.Backward(c.history) {
			if change.Version == e.Version && held.covers(change) {
				held.objects[e.Object] = change
			}
			if change.Version <= e.Version {
				break
			}
		}
		held.version = e.Version
		c.compare(held, e.Object)
	}
}

// list has a cache hold the server's objects as of a version.
func (c *comparison) list(held *cache, version uint64) {
	old := held.objects
	held.version, held.objects = version, map[trace.Ref]*trace.Change{}
	for _, change := range c.history {
		if change.Version > version {
			continue
		}
		if delete(held.objects, change.Object); held.covers(change) {
			held.objects[change.Object] = change
		}
	}
	for _, object := range c.objects() {
		if old[object] != held.objects[object] {
			c.compare(held, object)
		}
	}
}

func (c *comparison) objects() []trace.Ref {
	return slices.SortedFunc(maps.Keys(c.stored), func(a, b trace.Ref) int { return strings.Compare(a.Key(), b.Key()) })
}

func (c *comparison) compareAll(held *cache) {
	for _, object := range c.objects() {
		if held.objects[object] != nil || held.covers(c.stored[object]) {
			c.compare(held, object)
		}
	}
}

func (c *comparison) compare(held *cache, object trace.Ref) {
	if c.row == 0 {
		return
	}
	pair := reports.CachedObject{Move: c.row, Cache: held.name(), Object: object.String()}
	var cached, stored kinds.Object
	if change := held.objects[object]; change != nil {
		pair.Cached, cached = change.Ordinal, change.New
	}
	if change := c.stored[object]; held.covers(change) {
		pair.Stored, stored = change.Ordinal, change.New
	}
	if cached != nil && stored != nil && pair.Cached != pair.Stored {
		_, pair.Diff, _ = strings.Cut(state.Render(state.Diff(object, state.Content(cached), state.Content(stored))), "\n")
	}
	c.copies = append(c.copies, pair)
}
