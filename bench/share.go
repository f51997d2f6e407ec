//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/google/pprof/profile"
)

// The owners of a sample.
const (
	simulator = "simulator"
	operator  = "operator"
	goRuntime = "runtime"
)

func measureShare() ([]row, error) {
	if _, err := (campaign{Workload: yardstick, Runs: yardstickRuns, Profile: *profileTo}).measure(); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(*profileTo)
	if err != nil {
		return nil, err
	}
	parsed, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	samples, total := map[string]int64{}, int64(0)
	for _, sample := range parsed.Sample {
		samples[ownerOf(sample)] += sample.Value[0]
		total += sample.Value[0]
	}
	percent := func(owner string) float64 { return 100 * ratio(samples[owner], total) }
	measured := fmt.Sprintf("simulator %.0f%%, the operator and its libraries %.0f%%, Go's collector and scheduler %.0f%%",
		percent(simulator), percent(operator), percent(goRuntime))
	return []row{atMost(0.5, ratio(samples[simulator], total), "The simulator's share of the profile", measured)}, nil
}

// ownerOf goes by the innermost function that belongs to one side alone, since
// each calls the other and both use apimachinery, codecs and the allocator.
func ownerOf(sample *profile.Sample) string {
	owner := goRuntime
	for _, location := range sample.Location {
		for _, line := range location.Line {
			switch name := line.Function.Name; {
			case strings.HasPrefix(name, "github.com/reconsim/reconsim/") && !strings.Contains(name, "/fixtures/"):
				return simulator
			case strings.HasPrefix(name, "sigs.k8s.io/controller-runtime/pkg/internal/"), strings.HasPrefix(name, "k8s.io/client-go/tools/cache."),
				strings.HasPrefix(name, "sigs.k8s.io/controller-runtime/pkg/manager."), strings.HasPrefix(name, "main.reconciler."), name == "main.setup":
				return operator
			case strings.HasPrefix(name, "k8s.io/"), strings.HasPrefix(name, "sigs.k8s.io/"):
				owner = operator // unless the simulator called it
			}
		}
	}
	return owner
}
