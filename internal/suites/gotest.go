package suites

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/suites/protocol"
)

// GoTest returns the command that runs go test with args, and envtest on the simulator.
func GoTest(ctx context.Context, options protocol.Options, args []string) (*exec.Cmd, error) {
	if err := checkCoverage(args); err != nil {
		return nil, err
	}
	dir, args := take(args, "C")
	overlay, args := take(args, "overlay")
	_, args = take(args, "mod") // A build has its own workspace.
	b, err := build.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := patchLibraries(ctx, b, options.Parts != ""); err != nil {
		return nil, err
	}
	if overlay != "" {
		if err := addOverlay(b, overlay); err != nil {
			return nil, fmt.Errorf("-overlay %s: %w", overlay, err)
		}
	}
	if options.Seed != 0 || len(options.Builtins) > 0 {
		// go test does not see the options, and would show the cached result of others.
		args = append([]string{"-count=1"}, args...)
	}
	cmd, err := b.Command(ctx, "test", args...)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, options.Setting())
	return cmd, nil
}

// addOverlay adds the user's own overlay to the build's.
func addOverlay(b *build.Build, file string) error {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(b.Dir, path)
	}
	data, err := os.ReadFile(absolute(file))
	if err != nil {
		return err
	}
	var overlay struct{ Replace map[string]string }
	if err := json.Unmarshal(data, &overlay); err != nil {
		return err
	}
	for path, replacement := range overlay.Replace {
		text := []byte("//go:build ignore\n\npackage removed\n")
		if replacement != "" {
			if text, err = os.ReadFile(absolute(replacement)); err != nil {
				return err
			}
		}
		b.Write(absolute(path), string(text))
	}
	return nil
}
