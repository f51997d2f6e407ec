package release

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// Module is the module's path.
const Module = "github.com/reconsim/reconsim"

// WriteProxy archives the last commit of a checkout into dir, laid out so that
// GOPROXY=file://dir serves it, and returns its version. That is made from the
// commit, so two different archives never meet in a module cache under one name.
func WriteProxy(ctx context.Context, checkout, dir string) (version string, err error) {
	commit, err := git(ctx, checkout, "rev-parse", "--short=12", "HEAD")
	if err != nil {
		return "", err
	}
	version = "v0.0.0-archive.g" + strings.TrimSpace(string(commit))
	files, err := proxyFiles(ctx, checkout, version)
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, Module, "@v")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return "", err
		}
	}
	return version, nil
}

func proxyFiles(ctx context.Context, checkout, version string) (map[string][]byte, error) {
	// The library needs a folder .git, which a linked worktree and a submodule lack. A clone has one.
	clone, err := os.MkdirTemp("", "reconsim-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(clone)
	if _, err := git(ctx, checkout, "clone", "--shared", "--no-checkout", ".", clone); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := zip.CreateFromVCS(&archive, module.Version{Path: Module, Version: version}, clone, "HEAD", ""); err != nil {
		return nil, err
	}
	goMod, err := git(ctx, checkout, "show", "HEAD:go.mod")
	if err != nil {
		return nil, err
	}
	info, err := json.Marshal(struct{ Version string }{version})
	return map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": info,
		version + ".mod":  goMod,
		version + ".zip":  archive.Bytes(),
	}, err
}

func git(ctx context.Context, checkout string, args ...string) ([]byte, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", checkout}, args...)...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s in %s: %w: %s", strings.Join(args, " "), checkout, err, strings.TrimSpace(complaint.String()))
	}
	return out, nil
}
