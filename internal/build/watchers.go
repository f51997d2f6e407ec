package build

import (
	"context"
	"errors"

	"github.com/reconsim/reconsim/internal/patch"
)

// oldWatchers are the paths of fsnotify up to v1.4.
var oldWatchers = []string{"gopkg.in/fsnotify.v1", "gopkg.in/fsnotify/fsnotify.v1"}

// silenceWatchers lets fsnotify make watchers that see no change. A real one waits in a system call, so its run is never idle.
func (b *Build) silenceWatchers(ctx context.Context) error {
	old, err := b.modules(ctx, oldWatchers...)
	for _, path := range oldWatchers {
		// Many builds have the module and none of its packages.
		if m := old[path]; err == nil && (m.Sum != "" || m.Dir != "") {
			err = b.Patch(ctx, path, silenceOld("inotify.go"), silenceOld("kqueue.go"), silenceOld("windows.go"))
		}
		if errors.As(err, new(patch.Misfit)) {
			err = nil // The operator may make no watcher with this fork.
		}
	}
	return errors.Join(err, b.Patch(ctx, "github.com/fsnotify/fsnotify", patch.In("fsnotify.go",
		silence("func NewWatcher() (*Watcher, error) {", "newSilentWatcher()"),
		silence("func NewBufferedWatcher(sz uint) (*Watcher, error) {", "newSilentWatcher()"),
	).Appending(silentWatcher)))
}

func silence(constructor, watcher string) patch.Edit {
	return patch.Hook(constructor, "fsnotify.Silent", "func() bool", "if h() { return "+watcher+", nil }")
}

func silenceOld(file string) patch.Patch {
	return patch.In(file,
		patch.After("type Watcher struct {", "silent *sync.Once;"),
		silence("func NewWatcher() (*Watcher, error) {", "&Watcher{silent: new(sync.Once), Events: make(chan Event), Errors: make(chan error)}"),
		patch.After("func (w *Watcher) Add(name string) error {", "if w.silent != nil { return nil };"),
		patch.After("func (w *Watcher) Remove(name string) error {", "if w.silent != nil { return nil };"),
		patch.After("func (w *Watcher) Close() error {", "if w.silent != nil { w.silent.Do(func() { close(w.Events); close(w.Errors) }); return nil };"),
	)
}

const silentWatcher = `
type silentBackend struct {
	backend
	watcher *Watcher
	closed  bool
}

func newSilentWatcher() *Watcher {
	w := &Watcher{Events: make(chan Event), Errors: make(chan error)}
	w.b = &silentBackend{watcher: w}
	return w
}

func (*silentBackend) Add(string) error                { return nil }
func (*silentBackend) AddWith(string, ...addOpt) error { return nil }
func (*silentBackend) Remove(string) error             { return nil }
func (*silentBackend) WatchList() []string             { return nil }

func (s *silentBackend) Close() error {
	if !s.closed {
		s.closed = true
		close(s.watcher.Events)
		close(s.watcher.Errors)
	}
	return nil
}
`
