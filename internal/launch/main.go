package launch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/project"
)

// findMain opens the build of main's module, which may lie below the working folder.
func (l *launcher) findMain(ctx context.Context) error {
	top, err := filepath.Abs(l.folder)
	if err != nil {
		return err
	}
	named := cmp.Or(l.Package, l.settings.Main)
	pattern := patternOf(named)
	if named == "" {
		if nested := project.NestedMain(top); nested != "" {
			pattern = "./" + filepath.ToSlash(project.Relative(top, nested))
		}
	}
	module := project.ModuleOf(top, filepath.Join(top, pattern))
	if l.build, err = build.Open(ctx, module); err != nil {
		return err
	}
	l.build.Dir = top
	found, err := build.List[listed](ctx, l.build, "-e", "-find", listedFields, "--", pattern)
	if err != nil {
		return err
	}
	var packages []project.Package
	for _, p := range found {
		if p.Error != nil && len(found) == 1 && named != "" {
			return fmt.Errorf("%s: %s", named, p.Error.Err)
		}
		if p.Module != nil {
			packages = append(packages, project.Package{ImportPath: p.ImportPath, Name: p.Name, Dir: p.Dir, GoFiles: p.GoFiles})
		}
	}
	mains := project.Mains(l.build.Dir, packages)
	if len(mains) == 0 {
		return fmt.Errorf("%s has no main package; name your operator's, as in `reconsim hunt ./cmd`", cmp.Or(named, l.build.Dir))
	}
	l.main = found[slices.IndexFunc(found, func(p listed) bool { return p.Dir == mains[0].Dir })]
	if l.root = l.main.Module.Dir; module != top && !project.StandsAlone(module) {
		l.root = top
	}
	change := ""
	if named == "" {
		change = "change with `reconsim hunt PACKAGE`"
	}
	l.tell("main", l.main.ImportPath, change)
	if len(mains) > 1 && mains[1].Likelihood == mains[0].Likelihood {
		l.tell("note", mains[1].ImportPath+" looks as much like an operator. If the container below runs that one, name it.", "")
	}
	return nil
}

// patternOf takes a folder with no ./ before it, and a Go file, for their package.
func patternOf(named string) string {
	info, err := os.Stat(named)
	switch {
	case named == "":
		return "./..."
	case err != nil:
		return named
	case !info.IsDir():
		named = filepath.Dir(named)
	}
	if filepath.IsLocal(named) {
		return "./" + filepath.ToSlash(named)
	}
	return named
}
