package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// A Plan is one campaign, ready to run.
type Plan struct {
	// Name is unique among the plans that were loaded together.
	Name string
	// File is the scenario file or the replay file.
	File string
	// Pick is the scenario's name if its file holds several, and "" otherwise.
	Pick   string
	Config sim.Config
	Steps  []sim.Step
	// Samples are those of a hunt, which has no steps.
	Samples []client.Object
	// Expect names the checks that must fail.
	Expect []string
	// Notes say what was skipped or guessed while loading.
	Notes []string

	// Origin is how a replay file names the scenario.
	Origin string

	// given is Config before the scenario had its say.
	given     sim.Config
	selectors []selector
}

// Load reads scenario files, folders of them, and replay files. Each plan's
// configuration is the given one, with what its file adds or replaces.
func Load(config sim.Config, paths ...string) ([]*Plan, error) {
	var plans []*Plan
	for _, path := range paths {
		loaded, err := load(config, path)
		if err != nil {
			return nil, err
		}
		for _, p := range loaded {
			if !slices.ContainsFunc(plans, p.repeats) {
				plans = append(plans, p)
			}
		}
	}
	distinguish(plans)
	return plans, nil
}

func load(config sim.Config, path string) ([]*Plan, error) {
	if err := checkRereadable(path); err != nil {
		return nil, err
	}
	if isReplayFile(path) {
		p, err := loadReplay(config, path)
		return []*Plan{p}, err
	}
	scenarios, err := format.Read(path)
	if err != nil {
		return nil, err
	}
	inFile := map[string]int{}
	for _, s := range scenarios {
		inFile[s.Place.File]++
	}
	plans := make([]*Plan, len(scenarios))
	for i, s := range scenarios {
		if plans[i], err = Build(config, s); err != nil {
			return nil, err
		}
		if inFile[s.Place.File] > 1 {
			plans[i].Pick = s.Metadata.Name
			plans[i].Origin += pickSeparator + s.Metadata.Name
		}
	}
	return plans, nil
}

// checkRereadable refuses a pipe, on which a worker process would wait for ever. It leaves other faults to the reader.
func checkRereadable(path string) error {
	info, err := os.Stat(path)
	if path == "/dev/stdin" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return input.Place{File: path}.Errorf("it is read more than once, so it cannot be a pipe or a device; save it as a file")
	}
	return nil
}

func (p *Plan) repeats(other *Plan) bool {
	return p.Name == other.Name && samePath(p.File, other.File)
}

func samePath(a, b string) bool {
	absoluteA, errA := filepath.Abs(a)
	absoluteB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absoluteA == absoluteB
}

// distinguish adds the file to each name that several plans share.
func distinguish(plans []*Plan) {
	uses := map[string]int{}
	for _, p := range plans {
		uses[p.Name]++
	}
	for _, p := range plans {
		if uses[p.Name] > 1 {
			p.Name = fmt.Sprintf("%s (%s)", p.Name, filepath.ToSlash(p.File))
		}
	}
}

// IsReplay reports whether the plan repeats one saved run, rather than exploring seeds.
func (p *Plan) IsReplay() bool { return p.Config.ReplayFile != "" }

// Explore runs the plan's steps under a configuration, which is the plan's own or derived from it.
// The report does not yet take Expect into account, since it may cover only some of the seeds.
func (p *Plan) Explore(ctx context.Context, config sim.Config) (*reports.Report, error) {
	config.ReportDir, config.Known, config.WriteKnown = "", "", "" // the caller completes the report before it writes it
	report, err := p.run(unmatched.WithWarner(ctx, p.warner(config.ReplayFile != "")), config)
	if err != nil {
		return nil, p.locate(err)
	}
	report.Name, report.Notes = p.Name, slices.Concat(p.Notes, report.Notes)
	for finding := range report.All() {
		if rule, isGo := strings.CutPrefix(finding.Accept, "sim.Ignore"); isGo {
			finding.Accept = "ignore: [" + ruleKeys.Replace(rule) + "]"
		}
		if finding.Replay != nil {
			finding.Replay.Scenario = p.Origin
		}
	}
	return report, nil
}

// ruleKeys turns the literal of a [sim.Ignore] into YAML.
var ruleKeys = strings.NewReplacer("Check: ", "check: ", "Kind: ", "kind: ", "Field: ", "field: ")

// locate names the file in an error that does not.
func (p *Plan) locate(err error) error {
	if strings.Contains(err.Error(), p.File) {
		return err
	}
	return input.Place{File: p.File}.Wrap(err)
}
