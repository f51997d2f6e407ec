package build

import (
	"context"
	"errors"
	"strings"

	"github.com/reconsim/reconsim/internal/patch"
)

// patchLibraries makes the points of package hook that lie outside the standard library.
func (b *Build) patchLibraries(ctx context.Context) error {
	const newManager = "func New(config *rest.Config, options Options) (Manager, error) {"
	const plain = "func(*rest.Config, Options) (Manager, error)"
	return errors.Join(
		b.Patch(ctx, controllerRuntime,
			patch.In("pkg/manager/manager.go", patch.Replace(newManager,
				patch.Hook(newManager, "manager.New", "func("+plain+", *rest.Config, Options) (Manager, error)", "return h(newManager, config, options)").New+
					" return newManager(config, options) }; "+strings.Replace(newManager, "New", "newManager", 1))),
			patch.In("pkg/certwatcher/certwatcher.go", patch.Hook("ticker := time.NewTicker(cw.interval)\n",
				"certwatcher.Interval", "func(time.Duration) time.Duration", "ticker.Reset(h(cw.interval))")),
			patch.In("pkg/manager/signals/signal.go", patch.Hook("func SetupSignalHandler() context.Context {",
				"signals.Again", "func() bool", "if h() { onlyOneSignalHandler = make(chan struct{}) }")),
		),
		b.Patch(ctx, "github.com/fsnotify/fsnotify", patch.In("fsnotify.go",
			patch.Hook("func NewWatcher() (*Watcher, error) {", "fsnotify.Silent", "func() bool", "if h() { return newSilentWatcher(), nil }"),
			patch.Hook("func NewBufferedWatcher(sz uint) (*Watcher, error) {", "fsnotify.Silent", "func() bool", "if h() { return newSilentWatcher(), nil }"),
		).Appending(silentWatcher)),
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
