package suites

import (
	"context"
	"errors"
	"fmt"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/patch"
	"github.com/reconsim/reconsim/internal/suites/protocol"
)

const (
	ginkgo  = "github.com/onsi/ginkgo/v2"
	testify = "github.com/stretchr/testify"
)

// patchLibraries makes the points of package protocol. Those of a campaign are made for
// a plain run too, so that both share one build, but a plain run does without those that do not fit.
func patchLibraries(ctx context.Context, b *build.Build, campaign bool) error {
	link := fmt.Sprintf("_ %q", b.Bridge("sim/internal/suite"))
	err := errors.Join(b.Patch(ctx, "sigs.k8s.io/controller-runtime", envtestPatches(link)...), b.Patch(ctx, ginkgo, timeoutPatch))
	if specs := patchSpecs(ctx, b); campaign {
		return errors.Join(err, specs)
	}
	return err
}

// patchSpecs shows a campaign where specs begin, fail and end.
func patchSpecs(ctx context.Context, b *build.Build) error {
	type module struct {
		Version  string
		Indirect bool
	}
	found, err := build.List[module](ctx, b, "-m", "-e", "-json=Version,Indirect", testify)
	if err == nil && len(found) > 0 && found[0].Version != "" && !found[0].Indirect {
		err = b.Patch(ctx, testify, testifyPatch)
	}
	return errors.Join(err, b.Patch(ctx, "std", testingPatch), b.Patch(ctx, ginkgo, ginkgoPatch), b.Patch(ctx, "github.com/onsi/gomega", gomegaPatch))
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

var timeoutPatch = patch.In("internal/suite.go", patch.Hook("if suite.config.Timeout > 0 {",
	protocol.GinkgoTimeout, "func(time.Duration) time.Duration", "suite.config.Timeout = h(suite.config.Timeout)"))

var ginkgoPatch = patch.In("internal/group.go",
	patch.Hook("func (g *group) run(specs Specs) {", protocol.Runs, "func(string) bool",
		"for i := range specs { specs[i].Skip = specs[i].Skip || !h(specs[i].Text()) }"),
	patch.Hook("g.suite.reporter.WillRun(g.suite.currentSpecReport)\n", protocol.Enter, "func(string, string)",
		"h(spec.Text(), spec.Nodes.FirstNodeWithType(types.NodeTypeContainer).Text)"),
	patch.After("g.suite.runNode(node, deadline, spec.Nodes.BestTextFor(node))\n\t\tg.suite.currentSpecReport.RunTime = time.Since(g.suite.currentSpecReport.StartTime)\n",
		"g.tellFailure(); "+patch.Hook("", protocol.Finish, "func()", "if node.NodeType.Is(types.NodeTypeIt) { h() }").New),
	patch.Before("g.suite.processCurrentSpecReport()", "g.tellFailure(); "+patch.Hook("", protocol.Leave, "func(bool)",
		"h(g.suite.currentSpecReport.State.Is(types.SpecStateSkipped | types.SpecStatePending))").New),
).Appending("\nfunc (g *group) tellFailure() { r := g.suite.currentSpecReport;" + patch.Hook("", protocol.Fail, "func(string, string)",
	`if r.State.Is(types.SpecStateFailureStates) { h(r.Failure.Location.String(), r.Failure.Message+" "+r.Failure.ForwardedPanic) }`).New + " }\n")

// In a campaign tests run one after another, so that a fault belongs to one of them.
var testingPatch = patch.In("testing/testing.go",
	patch.Hook("func (t *T) Parallel() {", protocol.Leave, "func(bool)", "_ = h; return"),
	patch.Hook("!ok || shouldFailFast() {\n\t\treturn true\n\t}\n", protocol.EnterTest, "func(string, string) bool",
		"if !h(testName, t.name) { return true };"+patch.Hook("", protocol.Leave, "func(bool)", "defer func() { h(t.Skipped()) }()").New),
	patch.Hook("t.resetRaces()\n\tfn(t)\n", protocol.Finish, "func()", `if t.name != "" { h() }`),
	patch.Hook("callSite(3) + s\n", protocol.Log, "func(string)", "h(s)"),
	patch.Hook("func (c *common) Fail() {", protocol.FailTest, "func()", "h()"),
)

var gomegaPatch = patch.In("internal/async_assertion.go",
	patch.Hook("case <-timeout:\n\t\t\tif assertion.asyncType == AsyncAssertionTypeEventually {", protocol.TimedOut, "func() bool",
		"if h() { timeout = assertion.afterTimeout(); continue }"))

var testifyPatch = patch.In("assert/assertions.go", patch.Edit{
	Old: `return Fail(t, "Condition never satisfied", msgAndArgs...)`, Times: 2,
	New: patch.Hook("", protocol.TimedOut, "func() bool", "if h() { timer.Reset(waitFor); continue }").New +
		` return Fail(t, "Condition never satisfied", msgAndArgs...)`,
})
