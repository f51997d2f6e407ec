package apiserver

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An Event is what a watch sends next.
type Event struct {
	Type watch.EventType
	// Object is in the storage version. It is nil for an Error.
	Object  kinds.Object
	Version uint64
	// Time is that of the change, or for an initial event that of the watch's start.
	Time time.Time
	// Initial marks the events of the state at the start, and the bookmark that closes them.
	Initial bool

	entry *entry
	err   error
}

// A Watch is a position in one resource's history. It costs writers nothing, however far behind it is.
// Only Stop may be called concurrently with its other methods.
type Watch struct {
	selection *selection
	catalog   *catalog
	ready     []Event              // selected, and not yet sent
	unread    []store.Event[entry] // not yet looked at
	fetched   uint64               // no event up to here is still to be fetched
	position  uint64               // no event up to here is still to be sent
	closing   bool                 // nothing more will be fetched
	stopped   atomic.Bool
}

func (c *call) serveWatch() (*Response, error) {
	s, err := c.parseSelection()
	if err != nil {
		return nil, err
	}
	if c.format.Media == runtime.ContentTypeYAML || c.format.As == codec.AsMetadataList {
		return nil, codec.NotAcceptable("a watch is a stream of single objects, in JSON or protobuf")
	}
	w := &Watch{selection: s, catalog: c.server.catalog.Load()}
	if err := w.begin(); err != nil {
		return nil, err
	}
	return &Response{Code: http.StatusOK, ContentType: c.format.StreamType(), Watch: w}, nil
}

func (w *Watch) begin() error {
	s := w.selection
	version, err := parseAnyVersion(s.ResourceVersion)
	if err != nil {
		return err
	}
	switch {
	case ptr.Deref(s.SendInitialEvents, false):
		if _, err := s.server.parseVersion(s.ResourceVersion); err != nil {
			w.fail(err)
			return nil
		}
		version = w.queueState()
	case version == 0:
		version = s.server.Version()
	}
	w.fetched, w.position = version, version
	return nil
}

// queueState queues an event for each selected object, and returns the version of that state.
func (w *Watch) queueState() uint64 {
	s, now := w.selection, time.Now()
	entries, version, _ := s.snapshot(position{})
	w.ready = make([]Event, 0, len(entries)+1)
	for _, e := range entries {
		if s.has(e) {
			w.ready = append(w.ready, Event{Type: watch.Added, Object: e.Object, Version: e.version, Time: now, Initial: true, entry: e})
		}
	}
	if s.AllowWatchBookmarks && s.request.Query.Has("sendInitialEvents") {
		end := w.bookmark(version)
		end.Object.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		w.ready = append(w.ready, Event{Type: watch.Bookmark, Object: end.Object, Version: version, Time: now, Initial: true, entry: end})
	}
	return version
}

// Peek returns the next event, if there is one yet, and leaves it in place.
func (w *Watch) Peek() (Event, bool) {
	if w.stopped.Load() {
		return Event{}, false
	}
	for len(w.ready) == 0 {
		if len(w.unread) == 0 && !w.fetch() {
			return Event{}, false
		}
		if len(w.unread) > 0 {
			w.consider(&w.unread[0])
			w.unread = w.unread[1:]
		}
	}
	return w.ready[0], true
}

// fetch takes in the changes since the last call, and reports whether there is anything new.
func (w *Watch) fetch() bool {
	s := w.selection
	if w.closing || w.fetched >= s.server.Version() {
		w.position = w.fetched
		return false
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	table := s.server.table(s.family.name)
	if w.fetched < table.Oldest() {
		w.fail(tooOld(w.fetched, table.Oldest()))
		return true
	}
	w.unread, w.fetched = table.Since(w.fetched), s.server.Version()
	if current := s.server.catalog.Load(); current != w.catalog {
		// A change to a CRD ends the watches on its objects.
		w.catalog, w.closing = current, current.endpoints[s.kind.GVR()] != s.endpoint
	}
	return true
}

// consider queues a change as the selection sees it: an object that leaves it is deleted.
func (w *Watch) consider(change *store.Event[entry]) {
	was, is := w.selection.has(change.Old), w.selection.has(change.New)
	kind, e := watch.Modified, change.New
	switch {
	case !was && !is:
		return
	case !was:
		kind = watch.Added
	case !is && e != nil:
		kind, e = watch.Deleted, change.Old.leaving(change.Version, e.time)
	case !is:
		kind, e = watch.Deleted, change.Old.leaving(change.Version, time.Time{})
	}
	w.ready = append(w.ready, Event{Type: kind, Object: e.Object, Version: change.Version, Time: e.time, entry: e})
}

// Next removes the next event and returns it as a frame of the stream, or nil if there is none yet.
func (w *Watch) Next() []byte {
	event, ok := w.Peek()
	if !ok {
		return nil
	}
	w.ready = w.ready[1:]
	if event.err != nil {
		return w.errorFrame(event.err)
	}
	if !event.Initial {
		w.position = event.Version
	}
	return w.frame(event.Type, event.entry)
}

// Bookmark returns a frame with the version that the watch has reached. It returns nil if the
// client did not ask for bookmarks, and while initial events are still to be sent.
func (w *Watch) Bookmark() []byte {
	next, _ := w.Peek()
	if !w.selection.AllowWatchBookmarks || next.Initial || next.err != nil || w.Done() {
		return nil
	}
	return w.frame(watch.Bookmark, w.bookmark(w.position))
}

// Expire ends the watch, and returns the frame that says that its version is too old.
func (w *Watch) Expire() []byte {
	return w.errorFrame(tooOld(w.position, w.selection.server.Version()))
}

// Done says whether the watch has ended and sent all that it will.
func (w *Watch) Done() bool {
	_, more := w.Peek()
	return w.stopped.Load() || w.closing && !more
}

// Resource returns what is being watched.
func (w *Watch) Resource() *Resource { return w.selection.family.resource }

// Stop ends the watch.
func (w *Watch) Stop() { w.stopped.Store(true) }

func (w *Watch) fail(err error) {
	w.ready, w.closing = append(w.ready, Event{Type: watch.Error, Version: w.position, Time: time.Now(), err: err}), true
}

func (w *Watch) bookmark(version uint64) *entry {
	return newEntry(w.selection.typ, w.selection.typ.Empty(), version, time.Time{})
}

func (w *Watch) frame(kind watch.EventType, e *entry) []byte {
	s := w.selection
	d, err := s.read(e)
	switch {
	case err != nil:
		return w.errorFrame(err)
	case s.format.As != codec.AsTable:
		return s.format.Frame(kind, s.format.Object(d))
	case kind == watch.Bookmark:
		return s.format.Frame(kind, s.format.Plain(s.tabulate(metav1.ListMeta{ResourceVersion: formatVersion(e.version)})))
	}
	return s.format.Frame(kind, s.format.Plain(s.tabulate(metav1.ListMeta{ResourceVersion: formatVersion(e.version)}, d)))
}

// errorFrame is a watch's last.
func (w *Watch) errorFrame(err error) []byte {
	w.Stop()
	status := statusError(err).ErrStatus
	status.TypeMeta = statusType
	return w.selection.format.Frame(watch.Error, w.selection.format.Plain(&status))
}

func tooOld(version, oldest uint64) error {
	return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", version, oldest))
}
