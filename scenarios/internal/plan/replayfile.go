package plan

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// pickSeparator stands between the file and the name of a scenario that shares its file.
const pickSeparator = "#"

var (
	replayMark   = regexp.MustCompile(`"kind"\s*:\s*"` + reports.ReplayKind + `"`)
	scenarioName = regexp.MustCompile(`(?i)^(.*?\.(?:ya?ml|json))(?:` + pickSeparator + `(.*))?$`)
)

func isReplayFile(path string) bool {
	if strings.HasSuffix(path, ".replay.json") {
		return true
	}
	file, err := input.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return replayMark.Match(head) && bytes.Contains(head, []byte(`"departures"`))
}

func loadReplay(config sim.Config, path string) (*Plan, error) {
	replay, err := reports.ReadReplay(path)
	if err != nil {
		return nil, err
	}
	p, err := originOf(config, path, replay)
	if err != nil {
		return nil, err
	}
	p.File, p.Pick, p.Expect = path, "", nil
	p.Config.ReplayFile = path
	return p, nil
}

// originOf returns the plan that a replay was saved from. For one that a Go test saved, that is the configuration alone.
func originOf(config sim.Config, path string, replay *reports.Replay) (*Plan, error) {
	parts := scenarioName.FindStringSubmatch(replay.Scenario)
	if parts == nil {
		return bareOrigin(config, path, replay)
	}
	file, found := search(filepath.FromSlash(parts[1]), filepath.Dir(path))
	if !found {
		return nil, input.Place{File: path}.Errorf(`its scenario %s is not here; run from where it was saved, or correct "scenario" in the file`, parts[1])
	}
	if isReplayFile(file) {
		return nil, input.Place{File: path}.Errorf(`"scenario" names the replay file %s; it must name a scenario file`, file)
	}
	plans, err := load(config, file)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(plans, func(p *Plan) bool { return parts[2] == "" || p.Name == parts[2] })
	if i < 0 {
		return nil, input.Place{File: path}.Errorf("%s no longer has a scenario named %q", file, parts[2])
	}
	return plans[i], nil
}

func bareOrigin(config sim.Config, path string, replay *reports.Replay) (*Plan, error) {
	if RealMain != nil {
		return RealMain.origin(config, path, replay), nil
	}
	registered := config.Operators
	config.Operators = nil
	for _, name := range replay.Operators {
		operator, err := operatorNamed(registered, name)
		if err != nil {
			return nil, input.Place{File: path}.Wrap(err)
		}
		config.Operators = append(config.Operators, operator)
	}
	return &Plan{Name: cmp.Or(replay.Scenario, filepath.Base(path)), Config: config, Origin: replay.Scenario}, nil
}

// search looks for a file from the working folder, and then from a folder and each one above it.
func search(file, folder string) (string, bool) {
	if exists(file) || filepath.IsAbs(file) {
		return file, exists(file)
	}
	folder, err := filepath.Abs(folder)
	for ; err == nil; folder = filepath.Dir(folder) {
		if candidate := filepath.Join(folder, file); exists(candidate) {
			return candidate, true
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
