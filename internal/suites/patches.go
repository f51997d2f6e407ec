package suites

import (
	"context"
	"errors"
	"fmt"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/patch"
	"github.com/reconsim/reconsim/internal/suites/protocol"
)

// patchLibraries makes the points of package protocol.
func patchLibraries(ctx context.Context, b *build.Build) error {
	link := fmt.Sprintf("_ %q", b.Bridge("sim/internal/suite"))
	return errors.Join(
		b.Patch(ctx, "sigs.k8s.io/controller-runtime", envtestPatches(link)...),
		b.Patch(ctx, "github.com/onsi/ginkgo/v2", ginkgoPatches...),
	)
}

// envtestPatches keep envtest from looking for programs and ports, and from running any.
func envtestPatches(link string) []patch.Patch {
	environment := patch.In("pkg/envtest/server.go",
		patch.Hook("if te.DownloadBinaryAssets {", protocol.Download, "func(string)", "h(te.DownloadBinaryAssetsVersion); return nil"),
		patch.Hook(`log.V(1).Info("automatically acquiring client configuration")`+"\n", protocol.Existing, "func()", "h()"),
	)
	environment.Imports = []string{link}
	const start = "func([]string) error"
	return []patch.Patch{
		environment,
		patch.In("pkg/internal/testing/process/process.go",
			patch.Hook("func (ps *State) CheckFlag(flag string) (bool, error) {", protocol.Start, start, "_ = h; return false, nil"),
			patch.Hook("func (ps *State) Start(stdout, stderr io.Writer) (err error) {", protocol.Start, start, "return h(ps.Args)"),
			patch.Hook("func (ps *State) Stop() error {", protocol.Stop, "func([]string)", "h(ps.Args)"),
		),
		patch.In("pkg/internal/testing/addr/manager.go", patch.Hook("func Suggest(listenHost string) (int, string, error) {",
			protocol.Port, "func(string) (int, string)", "port, host := h(listenHost); return port, host, nil")),
	}
}

var ginkgoPatches = []patch.Patch{
	patch.In("internal/suite.go", patch.Hook("if suite.config.Timeout > 0 {",
		protocol.GinkgoTimeout, "func(time.Duration) time.Duration", "suite.config.Timeout = h(suite.config.Timeout)")),
}
