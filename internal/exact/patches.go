package exact

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/internal/patch"
)

// ErrMismatch marks a Go whose source exact mode does not fit.
var ErrMismatch = errors.New("exact mode does not fit this Go")

// patches is all that exact mode changes. Any change to it makes every user compile
// all their dependencies again, so whatever can live outside the overlay does.
var patches = slices.Concat(seedPatches, runtimeHooks, libraryHooks)

var in, replace, after, before = patch.In, patch.Replace, patch.After, patch.Before

// patchAll returns the patched text of each file, by its path below GOROOT/src.
func patchAll(goroot string) (map[string]string, error) {
	sources, err := patch.Apply(filepath.Join(goroot, "src"), patches)
	if errors.As(err, new(patch.Misfit)) {
		err = fmt.Errorf("%w: %w", ErrMismatch, err)
	}
	return sources, err
}

// patchedPackages returns the import paths of the packages that are changed.
func patchedPackages() []string {
	var packages []string
	for _, p := range patches {
		packages = append(packages, path.Dir(p.Files[0]))
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}
