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
		b.silenceWatchers(ctx),
	)
}
