package exact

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
)

// An Overlay is what the go command needs to build in exact mode.
type Overlay struct {
	File string   // the value of -overlay
	Go   string   // the go command to use
	Env  []string // settings that it needs; empty unless the toolchain is in the module cache
}

// overlayFile is the go command's format for -overlay.
type overlayFile struct {
	Replace map[string]string
}

// Prepare writes the overlay for a toolchain below the folder cache. Several
// processes may do so at once. The error is an [ErrMismatch] if this Go cannot
// be patched.
func Prepare(ctx context.Context, t Toolchain, cache string) (Overlay, error) {
	sources, err := patchAll(t.Root)
	if err != nil {
		return Overlay{}, err
	}
	dir := filepath.Join(cache, fingerprint(t.Root, sources))
	o, err := write(t, dir, sources)
	if err != nil {
		return Overlay{}, err
	}
	return o, o.verify(ctx, dir)
}

// Flag is the argument for go build, go test and their like.
func (o Overlay) Flag() string { return "-overlay=" + o.File }

// With returns an overlay that also has the replacements of the user's own
// overlay file, since the go command takes only one.
func (o Overlay) With(path string) (Overlay, error) {
	if path == o.File {
		return o, nil
	}
	merged := overlayFile{Replace: map[string]string{}}
	if err := errors.Join(merged.add(path), merged.add(o.File)); err != nil {
		return Overlay{}, err
	}
	o.File = filepath.Join(filepath.Dir(o.File), fingerprint("", merged.Replace)+".json")
	return o, merged.save(o.File)
}

func (f *overlayFile) add(path string) error {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, f)
	}
	if err != nil {
		return fmt.Errorf("-overlay %s: %w", path, err)
	}
	return nil
}

func (f *overlayFile) save(path string) error {
	data, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return EnsureFile(path, string(data))
}

func fingerprint(root string, files map[string]string) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		h.Write(fmt.Appendf(nil, "%q%q%q", root, name, files[name]))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}

func write(t Toolchain, dir string, sources map[string]string) (Overlay, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Overlay{}, err
	}
	o, root := Overlay{File: filepath.Join(dir, "overlay.json"), Go: "go"}, t.Root
	if t.inModuleCache() {
		root = filepath.Join(dir, "goroot")
		if err := t.link(root); err != nil {
			return Overlay{}, err
		}
		o.Go = filepath.Join(root, "bin", "go")
		o.Env = []string{"GOROOT=" + root, "GOTOOLCHAIN=local"}
	}
	file := overlayFile{Replace: map[string]string{}}
	for name, source := range sources {
		// Under any other suffix, a cache inside a module would be taken for a package.
		patched := filepath.Join(dir, strings.ReplaceAll(name, "/", "_")+".txt")
		if err := EnsureFile(patched, source); err != nil {
			return Overlay{}, err
		}
		file.Replace[filepath.Join(root, "src", name)] = patched
	}
	return o, file.save(o.File)
}

// verify compiles the patched packages, once, since an edit can fit the text
// of a new Go and still use a name that is gone.
func (o Overlay) verify(ctx context.Context, dir string) error {
	proof := filepath.Join(dir, "compiles")
	if _, err := os.Stat(proof); err == nil {
		return nil
	}
	cmd := exec.CommandContext(ctx, o.Go, append([]string{"build", o.Flag()}, patchedPackages()...)...)
	cmd.Env = append(os.Environ(), o.Env...)
	out, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return EnsureFile(proof, "")
	case strings.HasPrefix(string(out), "# "): // the compiler's errors, under a package's name
		return fmt.Errorf("%w: the patched runtime does not compile:\n%s", ErrMismatch, out)
	default:
		return fmt.Errorf("building the seeded runtime: %w\n%s", err, out)
	}
}

// EnsureFile gives path the content, atomically, unless it has it already.
func EnsureFile(path, content string) error {
	if data, err := os.ReadFile(path); err == nil && string(data) == content {
		return nil
	}
	f, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
