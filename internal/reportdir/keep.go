package reportdir

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reconsim/reconsim/reports"
)

// Kept returns the folder for the replay files of a command that was given no report folder, or "".
func Kept() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "reconsim", "replays")
}

// KeepReplays saves the replay of each finding and question that was not expected, under a name
// that is made of its content. Nobody asked for these files, so one that cannot be written is left out.
func KeepReplays(report *reports.Report, dir string) {
	for f := range report.All() {
		if f.Replay == nil || f.Expected || dir == "" {
			continue
		}
		content, err := json.Marshal(f.Replay)
		path := filepath.Join(dir, fmt.Sprintf("%.6x.replay.json", sha256.Sum256(content)))
		if err == nil && f.Replay.Write(path) == nil {
			f.ReplayFile = path
		}
	}
}
