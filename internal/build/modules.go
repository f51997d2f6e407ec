package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Module is one of the build.
type Module struct {
	Path string
	// Version is empty for the project's own modules.
	Version string
	// Dir is empty if the module has not been downloaded.
	Dir string
	// Sum is empty if go.sum has none for the module's files.
	Sum     string
	Main    bool
	Replace *Module
}

// modules returns those of the paths that the build has.
func (b *Build) modules(ctx context.Context, paths ...string) (map[string]Module, error) {
	listed, err := List[Module](ctx, b, append([]string{"-m", "-e", "-json=Path,Version,Dir,Sum,Main,Replace"}, paths...)...)
	found := map[string]Module{}
	for _, m := range listed {
		if m.Main || m.Version != "" {
			found[m.Path] = m
		}
	}
	return found, err
}

// Editable returns a module of the build, with a folder in which files can be written and patched.
func (b *Build) Editable(ctx context.Context, module string) (Module, error) {
	if m, ok := b.linked[module]; ok {
		return m, nil
	}
	m, err := b.downloaded(ctx, module)
	if err != nil || m.Main {
		return m, err
	}
	link := filepath.Join(b.cache, "modules", fingerprint(m.Dir), filepath.Base(m.Dir))
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return m, err
	}
	if err := os.Symlink(m.Dir, link); err != nil && !errors.Is(err, os.ErrExist) {
		return m, fmt.Errorf("building with %s needs a symbolic link; allow those: %w", module, err)
	}
	m.Dir = link
	// A module from before go.mod files needs one in a folder that replaces it.
	if _, err := os.Stat(filepath.Join(link, "go.mod")); err != nil {
		b.Write(filepath.Join(link, "go.mod"), "module "+module+"\n")
	}
	b.linked[module] = m
	return m, b.work.AddReplace(module, "", link, "")
}

func (b *Build) downloaded(ctx context.Context, module string) (Module, error) {
	found, err := b.modules(ctx, module)
	m, ok := found[module]
	if err == nil && ok && m.Dir == "" {
		// Listing its packages downloads it.
		if _, err = List[struct{}](ctx, b, "-e", "-find", "-json=Dir", module); err == nil {
			found, err = b.modules(ctx, module)
			m = found[module]
		}
	}
	if err == nil && m.Dir == "" {
		err = fmt.Errorf("cannot get the module %s; see what `go mod download %[1]s` says", module)
	}
	return m, err
}
