package exact

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ForFolder prepares the overlay, in the user's cache folder, for the Go that
// is used in dir.
func ForFolder(ctx context.Context, dir string) (Toolchain, Overlay, error) {
	t, err := FindToolchain(ctx, dir)
	if err != nil {
		return t, Overlay{}, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return t, Overlay{}, fmt.Errorf("exact mode needs a cache folder: %w", err)
	}
	o, err := Prepare(ctx, t, filepath.Join(cache, "reconsim", "exact"))
	if errors.Is(err, ErrMismatch) {
		err = fmt.Errorf("%s: %w\nExact mode is known to fit Go 1.26 and 1.27; GOTOOLCHAIN can pick one of them", t.Version, err)
	}
	return t, o, err
}

// GoTest returns the command that runs go test with args in exact mode, or in
// standard mode on a Go that cannot be patched, and tells notices which it is.
func GoTest(ctx context.Context, args []string, notices io.Writer) (*exec.Cmd, error) {
	a := parseArguments(args)
	standard := func(reason string) (*exec.Cmd, error) {
		_, _ = fmt.Fprintf(notices, "reconsim: using standard mode: %s\n", reason)
		return exec.Command("go", append([]string{"test"}, args...)...), nil
	}
	t, o, err := ForFolder(ctx, a.dir)
	if errors.Is(err, ErrMismatch) {
		return standard(err.Error())
	}
	a = a.withDefaults(t.Flags)
	if pattern, ok := a.coversRuntime(); ok {
		return standard(fmt.Sprintf("-coverpkg=%s would build the standard library without exact mode's changes; name your own packages, as in -coverpkg=./...", pattern))
	}
	if theirs := a.overlayPath(); err == nil && theirs != "" {
		o, err = o.With(theirs)
	}
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintf(notices, "reconsim: exact mode on %s. The first build is slow: every package is compiled again, against a seeded runtime.\n", t.Version)
	cmd := exec.Command(o.Go, slices.Concat([]string{"test"}, a.chdir, []string{o.Flag()}, a.rest)...)
	cmd.Env = append(os.Environ(), o.Env...)
	return cmd, nil
}
