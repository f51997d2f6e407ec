// Package kept holds small files that nobody asked for, in the user's cache folder. They only
// save time, so one that cannot be written is left out, and old ones are removed.
package kept

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/reconsim/reconsim/reports"
)

// Variable names the folder to a program that is not shown the user's home.
const Variable = "RECONSIM_KEPT"

const lifetime = 30 * 24 * time.Hour

// Folder returns the one that holds the files, or "" if the user has no cache.
func Folder() string {
	if folder, set := os.LookupEnv(Variable); set {
		return folder
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "reconsim", "replays")
}

// Replays saves that of each finding and question that was not expected.
func Replays(report *reports.Report) {
	for f := range report.All() {
		if f.Replay == nil || f.Expected {
			continue
		}
		if content, err := json.Marshal(f.Replay); err == nil {
			f.ReplayFile = Save(string(content), f.Replay)
		}
	}
}

// Save keeps a replay under a key, and returns its path or "".
func Save(key string, replay *reports.Replay) string {
	path := pathOf(key)
	if path == "" || replay.Write(path) != nil {
		return ""
	}
	pruned.Do(func() { Prune(filepath.Dir(path), "*.replay.json", lifetime) })
	return path
}

// Load returns the replay that was saved under a key, or nil.
func Load(key string) *reports.Replay {
	replay, err := reports.ReadReplay(pathOf(key))
	if err != nil {
		return nil
	}
	return replay
}

func pathOf(key string) string {
	folder := Folder()
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, fmt.Sprintf("%.6x.replay.json", sha256.Sum256([]byte(key))))
}

var pruned sync.Once

// Prune removes what in a folder fits a pattern, and has not been touched for a time.
func Prune(folder, pattern string, unused time.Duration) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		ours, _ := filepath.Match(pattern, entry.Name())
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > unused {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}
