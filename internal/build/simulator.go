package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/reconsim/reconsim/internal/source"
)

// addSimulator makes the simulator a module of the workspace, at the project's version of Kubernetes.
func (b *Build) addSimulator(ctx context.Context) error {
	project, err := b.modules(ctx, source.Module, controllerRuntime, clientGo, apimachinery)
	if err != nil {
		return err
	}
	if own := project[source.Module]; own.Main {
		b.simulator = own.Dir
		return nil
	}
	b.simulator = filepath.Join(b.cache, "reconsim")
	if err := fs.WalkDir(source.Files, ".", b.addSource); err != nil {
		return err
	}
	goMod := filepath.Join(b.simulator, "go.mod")
	module, err := modfile.Parse(goMod, []byte(b.files[goMod]), nil)
	if err != nil {
		return err
	}
	language, err := align(module, project)
	if err != nil {
		return err
	}
	b.Write(goMod, string(modfile.Format(module.Syntax)))
	if err := errors.Join(b.needGo(module.Go.Version), b.needGo(language), b.work.AddUse(b.simulator, "")); err != nil {
		return err
	}
	// It may come in only through what the simulator and the project require together.
	joined, err := b.modules(ctx, genproto)
	if whole := joined[genproto].Version; whole != "" && semver.Compare(whole, genprotoSplit) < 0 {
		return b.leaveOut(genproto)
	}
	return err
}

// The simulator imports packages that genproto has since handed to modules of their own.
// Many projects inherit an older version that they do not use, and Go would find each package twice.
const genproto, genprotoSplit = "google.golang.org/genproto", "v0.0.0-20230526161137-0"

// leaveOut replaces a module by an empty one.
func (b *Build) leaveOut(module string) error {
	folder := filepath.Join(b.cache, "empty", fingerprint(module))
	b.Write(filepath.Join(folder, "go.mod"), "module "+module+"\n")
	return errors.Join(os.MkdirAll(folder, 0o700), b.work.AddReplace(module, "", folder, ""))
}

func (b *Build) addSource(name string, entry fs.DirEntry, err error) error {
	at := filepath.Join(b.simulator, name)
	switch {
	case err != nil || strings.HasSuffix(name, "_test.go"):
		return err
	case entry.Name() == "testdata":
		return fs.SkipDir
	case entry.IsDir():
		return os.MkdirAll(at, 0o700) // The vet tool runs in a package's folder.
	}
	data, err := fs.ReadFile(source.Files, name)
	b.Write(at, string(data))
	return err
}

// Bridge returns a path by which any package may import an internal one of the simulator,
// such as "sim/internal/memnet". The bridge offers the functions that are named.
func (b *Build) Bridge(internal string, functions ...string) string {
	parent, rest, _ := strings.Cut(internal, "internal/")
	name := path.Join(parent, "bridge", rest)
	as := "_"
	var offered string
	for _, f := range functions {
		as, offered = "inner", offered+fmt.Sprintf("var %s = inner.%[1]s\n", f)
	}
	// An error here shows when the package is vetted, which needs its folder.
	_ = os.MkdirAll(filepath.Join(b.cache, "reconsim", name), 0o700)
	b.Write(filepath.Join(b.simulator, name, "bridge.go"),
		fmt.Sprintf("package %s\n\nimport %s %q\n\n%s", path.Base(name), as, path.Join(source.Module, internal), offered))
	return path.Join(source.Module, name)
}
