package launch

import (
	"os"
	"path/filepath"
	"time"

	"github.com/reconsim/reconsim/internal/kept"
)

// cacheLifetime is short, since a program takes some 100 MB, and each checkout and each revision has its own.
const cacheLifetime = 7 * 24 * time.Hour

// cached returns a place in a folder of the user's cache, and clears that folder of what has long been unused.
func cached(folder, name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "reconsim", folder, name)
	_ = os.Chtimes(path, time.Time{}, time.Now()) // It may be yet to be made.
	kept.Prune(filepath.Dir(path), "*", cacheLifetime)
	return path, nil
}
