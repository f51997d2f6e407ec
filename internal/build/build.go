package build

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/reconsim/reconsim/internal/exact"
	"github.com/reconsim/reconsim/internal/patch"
)

// A Build is a project with the simulator in it.
type Build struct {
	// Dir is where the go command runs.
	Dir string

	toolchain exact.Toolchain
	exact     exact.Overlay
	cache     string
	work      *modfile.WorkFile
	// simulator is the folder that the simulator's module appears in.
	simulator string
	// files are the texts that the overlay adds to exact mode's, by path.
	files map[string]string
	// linked are the modules that were made editable, by path.
	linked map[string]Module
}

// Open prepares the build of the module or workspace that dir is in. It has the
// patches that every run needs.
func Open(ctx context.Context, dir string) (*Build, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	b := &Build{Dir: dir, cache: filepath.Join(cache, "reconsim", "build"), files: map[string]string{}, linked: map[string]Module{}}
	if b.work, err = workspaceOf(ctx, dir); err != nil {
		return nil, err
	}
	if b.toolchain, b.exact, err = exact.ForFolder(ctx, dir); err != nil {
		return nil, err
	}
	if err := b.addSimulator(ctx); err != nil {
		return nil, err
	}
	return b, b.patchLibraries(ctx)
}

// Write adds a file to the build, or replaces one. Its folder need not exist.
// In a dependency, the path must be below the folder that [Build.Editable] returned.
func (b *Build) Write(path, text string) { b.files[path] = text }

// Patch edits files of a module in the build. Give all the patches of one file in one call.
// The module "std" is the standard library; whatever imports a patched package is compiled again.
func (b *Build) Patch(ctx context.Context, module string, patches ...patch.Patch) error {
	m := Module{Path: module, Version: b.toolchain.Version, Dir: filepath.Join(b.goroot(), "src")}
	if module != "std" {
		var err error
		if m, err = b.Editable(ctx, module); err != nil {
			return err
		}
	}
	sources, err := patch.Apply(m.Dir, patches)
	if err != nil {
		return fmt.Errorf("this reconsim does not support %s %s: %w", m.Path, m.Version, err)
	}
	for name, source := range sources {
		b.Write(filepath.Join(m.Dir, name), source)
	}
	return nil
}

func (b *Build) goroot() string {
	for _, setting := range b.exact.Env {
		if root, ok := strings.CutPrefix(setting, "GOROOT="); ok {
			return root
		}
	}
	return b.toolchain.Root
}

// LinkerFlags returns those of the user's GOFLAGS.
func (b *Build) LinkerFlags() string { return b.toolchain.Flag("ldflags") }

// Command returns the go command with a verb, such as "build", "test" or "list", for the build as it is now.
func (b *Build) Command(ctx context.Context, verb string, args ...string) (*exec.Cmd, error) {
	overlay, err := b.saveOverlay()
	if err != nil {
		return nil, err
	}
	b.work.Cleanup()
	work, err := b.store(string(modfile.Format(b.work.Syntax)), ".work")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, b.exact.Go, slices.Concat([]string{verb, overlay.Flag(), "-mod=readonly"}, args)...)
	cmd.Dir, cmd.Env = b.Dir, slices.Concat(os.Environ(), b.exact.Env, []string{"GOWORK=" + work, "PWD=" + b.Dir})
	return cmd, nil
}

// sourceSuffix is that of a Go file in the cache. Under its own, a cache inside a module would be taken for a package.
const sourceSuffix = ".txt"

func (b *Build) saveOverlay() (exact.Overlay, error) {
	replace := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		var err error
		if replace[path], err = b.store(b.files[path], sourceSuffix); err != nil {
			return exact.Overlay{}, err
		}
	}
	data, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return exact.Overlay{}, err
	}
	file, err := b.store(string(data), ".json")
	if err != nil {
		return exact.Overlay{}, err
	}
	return b.exact.With(file)
}

// store returns a file with the text, which is named after it. Any number of builds may share it.
func (b *Build) store(text, suffix string) (string, error) {
	path := b.placeOf(text, suffix)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, exact.EnsureFile(path, text)
}

func (b *Build) placeOf(text, suffix string) string {
	return filepath.Join(b.cache, "files", fingerprint(text)+suffix)
}

// Plain returns a compiler's complaints with the paths that files have in the build, in place of those in the cache.
func (b *Build) Plain(complaints string) string {
	for path, text := range b.files {
		place := b.placeOf(text, sourceSuffix)
		complaints = strings.ReplaceAll(complaints, place, path)
		// The go command prints a relative path if that is shorter.
		if near, err := filepath.Rel(b.Dir, place); err == nil {
			complaints = strings.NewReplacer("."+string(filepath.Separator)+near, path, near, path).Replace(complaints)
		}
	}
	return complaints
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:10])
}

// List runs go list with args, which must ask for JSON, and decodes what it prints.
func List[T any](ctx context.Context, b *Build, args ...string) ([]T, error) {
	cmd, err := b.Command(ctx, "list", args...)
	if err != nil {
		return nil, err
	}
	return decode[T](cmd)
}

// Downloading begins the lines by which the go command tells of its progress. They would crowd out its errors.
const Downloading = "go: downloading "

func decode[T any](cmd *exec.Cmd) ([]T, error) {
	out, err := cmd.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		// It repeats itself for each import that a missing module would serve.
		const mostLines = 6
		lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, Downloading) })
		return nil, fmt.Errorf("go %s: %s", cmd.Args[1], strings.Join(lines[:min(len(lines), mostLines)], "\n"))
	} else if err != nil {
		return nil, err
	}
	var all []T
	for decoder := json.NewDecoder(strings.NewReader(string(out))); decoder.More(); {
		var one T
		if err := decoder.Decode(&one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}
