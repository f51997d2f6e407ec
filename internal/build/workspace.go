package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// workspaceOf returns a workspace that builds what the go command builds in dir, from anywhere.
func workspaceOf(ctx context.Context, dir string) (*modfile.WorkFile, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "-json", "GOMOD", "GOWORK")
	cmd.Dir = dir
	found, err := decode[struct{ GOMOD, GOWORK string }](cmd)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%w; install Go from https://go.dev/dl", err)
	case err != nil:
		return nil, err
	case found[0].GOWORK != "" && found[0].GOWORK != "off":
		return copyWorkspace(found[0].GOWORK)
	case found[0].GOMOD == "" || found[0].GOMOD == os.DevNull:
		return nil, fmt.Errorf("%s is not in a Go module; run this in your operator's repository, beside its go.mod", dir)
	}
	return workspaceFor(found[0].GOMOD)
}

func emptyWorkspace(language *modfile.Go, settings []*modfile.Godebug) (*modfile.WorkFile, error) {
	work := &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}
	err := work.AddGoStmt(cmp.Or(language, &modfile.Go{Version: "1.18"}).Version)
	for _, setting := range settings {
		err = errors.Join(err, work.AddGodebug(setting.Key, setting.Value))
	}
	return work, err
}

func workspaceFor(goMod string) (*modfile.WorkFile, error) {
	data, err := os.ReadFile(goMod)
	if err != nil {
		return nil, err
	}
	module, err := modfile.Parse(goMod, data, nil)
	if err != nil {
		return nil, err
	}
	work, err := emptyWorkspace(module.Go, module.Godebug)
	return work, errors.Join(err, work.AddUse(filepath.Dir(goMod), ""))
}

func copyWorkspace(goWork string) (*modfile.WorkFile, error) {
	data, err := os.ReadFile(goWork)
	if err != nil {
		return nil, err
	}
	theirs, err := modfile.ParseWork(goWork, data, nil)
	if err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if modfile.IsDirectoryPath(path) && !filepath.IsAbs(path) {
			return filepath.Join(filepath.Dir(goWork), path)
		}
		return path
	}
	work, err := emptyWorkspace(theirs.Go, theirs.Godebug)
	for _, use := range theirs.Use {
		path := use.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(goWork), path)
		}
		err = errors.Join(err, work.AddUse(path, ""))
	}
	for _, r := range theirs.Replace {
		err = errors.Join(err, work.AddReplace(r.Old.Path, r.Old.Version, absolute(r.New.Path), r.New.Version))
	}
	return work, err
}

// needGo raises the workspace's version of Go, which may be below none of its modules'.
func (b *Build) needGo(least string) error {
	if version.Compare("go"+b.work.Go.Version, "go"+least) >= 0 {
		return nil
	}
	return b.work.AddGoStmt(least)
}
