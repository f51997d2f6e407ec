package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/deployed"
)

// inherit builds the operator at the revision From, and has it bring its samples to rest.
func (l *launcher) inherit(ctx context.Context, folder string) error {
	l.tell("from", l.From+", which is built and run first", "")
	old := &launcher{Options: l.given, given: l.given, hunted: true, sampled: true, folder: folder, temporary: filepath.Join(l.temporary, "from")}
	old.Hunt, old.From = false, ""
	if old.Package != "" && !isGo(filepath.Join(folder, old.Package)) && isGo(old.Package) {
		old.Package = "" // Main has moved since.
	}
	err := os.Mkdir(old.temporary, 0o700)
	if err == nil {
		err = old.prepare(ctx)
	}
	if err == nil {
		l.setup.Legacy, err = old.leave(ctx)
	}
	if err != nil {
		return fmt.Errorf("at %s: %w", l.From, err)
	}
	l.setup.Legacy.Revision = l.From
	return nil
}

func (l *launcher) leave(ctx context.Context) (*deployed.Legacy, error) {
	result, err := l.startTrial(ctx, &deployed.Trial{Samples: l.chosen, Leaves: true})
	switch {
	case err != nil:
		return nil, err
	case result.Error != "":
		return nil, errors.New(result.Error)
	}
	return result.Legacy, nil
}

// inRevision takes each relative path for one in the launcher's own folder, if it is there.
func (l *launcher) inRevision(paths []string) []string {
	paths = slices.Clone(paths)
	for i, p := range paths {
		if own := filepath.Join(l.folder, p); l.folder != "." && filepath.IsLocal(p) && exists(own) {
			paths[i] = own
		}
	}
	return paths
}

// isGo reports whether a path is a Go file, or a folder that has one.
func isGo(path string) bool {
	files, _ := fs.Glob(os.DirFS(path), "*.go") // The pattern is well formed.
	return len(files) > 0 || strings.HasSuffix(path, ".go") && exists(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkOut returns the working folder as it is in a revision. That is kept in the user's
// cache, where later builds find it again, and the repository is only read.
func checkOut(ctx context.Context, revision, temporary string) (string, error) {
	git := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(temporary, "index"))
		out, err := cmd.Output()
		if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
			err = errors.New(strings.TrimSpace(string(failed.Stderr)))
		}
		return strings.TrimSuffix(string(out), "\n"), err
	}
	found, err := git("rev-parse", "--show-toplevel", "--show-prefix", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("--from %s: %w; name a commit, a tag or a branch of this repository, and fetch it if the clone is shallow", revision, err)
	}
	lines := strings.Split(found, "\n")
	top, prefix, commit := lines[0], lines[1], lines[2]
	tree, err := cached("revisions", commit)
	if err != nil {
		return "", err
	}
	if !exists(tree) {
		partial := fmt.Sprint(tree, ".", os.Getpid())
		defer os.RemoveAll(partial)
		if _, err = git("-C", top, "read-tree", commit); err == nil {
			_, err = git("-C", top, "checkout-index", "--all", "--prefix="+partial+"/")
		}
		if err == nil && os.Rename(partial, tree) != nil && !exists(tree) {
			err = fmt.Errorf("cannot write %s", tree)
		}
	}
	if folder := filepath.Join(tree, prefix); err != nil || exists(folder) {
		return folder, err
	}
	return "", fmt.Errorf("--from %s: that revision has no folder %s", revision, prefix)
}
