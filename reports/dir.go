package reports

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports/internal/atomicfile"
)

const jsonFile = "report.json"

// A rendering is one file of a report's folder.
type rendering struct {
	file   string
	render func(*Report) ([]byte, error)
}

// renderings are written in this order. report.json comes last, so that whoever
// waits for it finds the others complete.
var renderings = []rendering{
	{"junit.xml", renderJUnit},
	{"report.md", renderMarkdown},
	{"report.html", renderHTML},
	{"report.sarif", renderSARIF},
	{"annotations.txt", renderAnnotations},
	{jsonFile, renderJSON},
}

// WriteDir writes report.json and every other rendering into dir,
// each atomically, and makes dir if need be. It saves each finding's replay
// under dir/replays, and sets the finding's ReplayFile to that path.
func (r *Report) WriteDir(dir string) error {
	if err := r.writeReplays(dir); err != nil {
		return err
	}
	stored := r.portable()
	for _, rendering := range renderings {
		path := filepath.Join(dir, rendering.file)
		data, err := rendering.render(stored)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := atomicfile.Write(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) writeReplays(dir string) error {
	saved := map[*Replay]string{}
	taken := map[string]bool{}
	for _, c := range append(slices.Clone(r.Scenarios), r) {
		for f := range c.All() {
			if f.Replay == nil {
				continue
			}
			if saved[f.Replay] == "" {
				saved[f.Replay] = filepath.Join(dir, "replays", replayName(c.Name, f, taken))
				if err := f.Replay.Write(saved[f.Replay]); err != nil {
					return err
				}
			}
			f.ReplayFile = saved[f.Replay]
		}
	}
	return nil
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// replayName returns a file name that is valid everywhere and not yet taken.
func replayName(scenario string, f *Finding, taken map[string]bool) string {
	stem := notInFileNames.ReplaceAllString(strings.ToLower(scenario+"-"+f.Check), "-")
	stem = strings.Trim(fmt.Sprintf("%s-%d", stem[max(0, len(stem)-100):], f.Seed), "-")
	name := stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	taken[name] = true
	return name + ".replay.json"
}

// portable returns a copy whose replay files are named from the report's folder,
// so that the folder can be moved.
func (r *Report) portable() *Report {
	stored := *r
	stored.Version = Version
	stored.Findings = orEmpty(slices.Clone(r.Findings))
	stored.Questions = slices.Clone(r.Questions)
	stored.Warnings, stored.Unfinished = slices.Clone(r.Warnings), slices.Clone(r.Unfinished)
	for f := range stored.All() {
		if f.Replay != nil {
			f.ReplayFile = "replays/" + filepath.Base(f.ReplayFile)
		}
	}
	stored.Scenarios = nil
	for _, s := range r.Scenarios {
		stored.Scenarios = append(stored.Scenarios, s.portable())
	}
	return &stored
}

func renderJSON(r *Report) ([]byte, error) { return encode(r) }
