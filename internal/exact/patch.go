package exact

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrMismatch marks a Go whose source exact mode does not fit.
var ErrMismatch = errors.New("exact mode does not fit this Go")

// A patch changes one file of the standard library.
type patch struct {
	files    []string // below GOROOT/src; the first that exists is meant
	edits    []edit
	appendix string
}

// An edit replaces a text that must occur exactly so many times.
type edit struct {
	old, new string
	times    int
}

func in(file string, edits ...edit) patch { return patch{files: []string{file}, edits: edits} }

func (p patch) appending(text string) patch {
	p.appendix = text
	return p
}

func replace(old, text string) edit   { return edit{old: old, new: text, times: 1} }
func after(anchor, code string) edit  { return replace(anchor, anchor+" "+code) }
func before(anchor, code string) edit { return replace(anchor, code+" "+anchor) }

// patchAll returns the patched text of each file, by its path below GOROOT/src.
func patchAll(goroot string) (map[string]string, error) {
	sources := make(map[string]string, len(patches))
	for _, p := range patches {
		file, source, err := p.read(goroot)
		if err != nil {
			return nil, err
		}
		if sources[file], err = p.apply(source); err != nil {
			return nil, fmt.Errorf("%w: %s %w", ErrMismatch, file, err)
		}
	}
	return sources, nil
}

// patchedPackages returns the import paths of the packages that are changed.
func patchedPackages() []string {
	var packages []string
	for _, p := range patches {
		packages = append(packages, path.Dir(p.files[0]))
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

func (p patch) read(goroot string) (file, source string, err error) {
	for _, file = range p.files {
		data, err := os.ReadFile(filepath.Join(goroot, "src", file))
		if !errors.Is(err, fs.ErrNotExist) {
			return file, strings.ReplaceAll(string(data), "\r\n", "\n"), err
		}
	}
	return "", "", fmt.Errorf("%w: it has no %s", ErrMismatch, file)
}

func (p patch) apply(source string) (string, error) {
	for _, e := range p.edits {
		if n := strings.Count(source, e.old); n != e.times {
			return "", fmt.Errorf("has %q %d times, not %d", e.old, n, e.times)
		}
		source = strings.ReplaceAll(source, e.old, e.new)
	}
	return source + p.appendix, nil
}
