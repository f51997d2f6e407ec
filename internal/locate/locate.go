// Package locate names a line of the user's files in a way that holds on another
// machine, and that a pull request understands.
package locate

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/reconsim/reconsim/reports"
)

// Line returns a line of a file, which is named from the root of its repository,
// or else of its module. A dependency's file starts with its module and version.
func Line(file string, line int) reports.Source {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	if _, inModule, cached := strings.Cut(filepath.ToSlash(file), "/pkg/mod/"); cached && strings.Contains(inModule, "@") {
		return reports.Source{File: inModule, Line: line}
	}
	if absolute, err := filepath.Abs(file); err == nil && exists(absolute) {
		file = fromRoot(absolute)
	}
	return reports.Source{File: filepath.ToSlash(file), Line: line}
}

func fromRoot(file string) string {
	for _, mark := range []string{".git", "go.mod"} {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, mark)) {
				return file[len(dir)+1:]
			}
		}
	}
	return file
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
