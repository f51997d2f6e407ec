package exact

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Toolchain is the Go that the go command picks in some folder.
type Toolchain struct {
	Version     string `json:"GOVERSION"`
	Root        string `json:"GOROOT"`
	ModuleCache string `json:"GOMODCACHE"`
	Flags       string `json:"GOFLAGS"`
}

// FindToolchain asks the go command on PATH which Go it uses in dir, so that
// go.mod and GOTOOLCHAIN have their say.
func FindToolchain(ctx context.Context, dir string) (Toolchain, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Toolchain{}, fmt.Errorf("%w; install Go from https://go.dev/dl", err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS")
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return Toolchain{}, fmt.Errorf("go env: %w\n%s", err, &stderr)
	}
	var t Toolchain
	if err := json.Unmarshal(out, &t); err != nil {
		return Toolchain{}, fmt.Errorf("go env: %w", err)
	}
	return t, nil
}

// inModuleCache reports whether GOTOOLCHAIN downloaded this Go. The go command
// refuses to overlay any file there.
func (t Toolchain) inModuleCache() bool {
	return t.ModuleCache != "" && strings.HasPrefix(t.Root, filepath.Clean(t.ModuleCache)+string(filepath.Separator))
}

// link makes path a second name for the toolchain's root.
func (t Toolchain) link(path string) error {
	err := os.Symlink(t.Root, path)
	if target, _ := os.Readlink(path); target == t.Root {
		return nil
	}
	return fmt.Errorf("%s is in the module cache and needs a symbolic link; allow those, or install that Go: %w", t.Version, err)
}
