package suite

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/suite/direct"
)

// directCampaign is the main function of a test binary that is told to make a campaign.
func directCampaign(options protocol.Options) error {
	build, _ := debug.ReadBuildInfo()
	name := strings.TrimSuffix(build.Path, ".test")
	if options.Package != "" && options.Package != name {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var report *reports.Report
	err := compat.Check()
	if err == nil {
		report, err = direct.Explore(ctx, name, options)
	}
	return protocol.WritePart(options.Parts, name, report, err)
}
