package launch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/internal/reboot/rewrite"
	"github.com/reconsim/reconsim/internal/source"
)

// A listed is a package of the build.
type listed struct {
	ImportPath, Name, Dir string
	GoFiles, CgoFiles     []string
	Imports               []string
	Module                *build.Module
	Error                 *struct{ Err string }
}

const listedFields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,Imports,Module,Error"

func (l *launcher) compile(ctx context.Context) error {
	if _, err := l.build.Editable(ctx, l.main.Module.Path); err != nil {
		return err
	}
	if err := l.rewriteProject(ctx); err != nil {
		return err
	}
	// The program keeps its place, so that one which has not changed is not linked again.
	var err error
	if l.program, err = cached("programs", fmt.Sprintf("%.8x.exe", sha256.Sum256([]byte(l.build.Dir+l.main.ImportPath)))); err != nil {
		return err
	}
	cmd, err := l.build.Command(ctx, "build", "-v", "-buildvcs=false", "-ldflags="+strings.TrimSpace(l.build.LinkerFlags()+" -w"), "-o", l.program, l.main.ImportPath)
	if err != nil {
		return err
	}
	output, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	complaints := l.followBuild(bufio.NewScanner(output))
	if err := cmd.Wait(); err != nil {
		return errors.Join(fmt.Errorf("%s does not build with the simulator: %w", l.main.ImportPath, cmp.Or(ctx.Err(), err)), errors.New(l.build.Plain(complaints)))
	}
	return nil
}

// followBuild counts the packages that go build names, and returns its other lines.
func (l *launcher) followBuild(lines *bufio.Scanner) string {
	const many = 20
	line, compiled := progress.New(l.Stderr), 0
	defer line.Erase()
	var complaints []string
	for lines.Scan() {
		if text := lines.Text(); strings.HasPrefix(text, build.Downloading) {
			continue
		} else if strings.ContainsAny(text, " \t") {
			complaints = append(complaints, text)
		} else if compiled++; compiled == many {
			line.Erase()
			l.tell("building", "the first build compiles every dependency again, which takes minutes", "")
		}
		line.Show(fmt.Sprintf("building: %d packages compiled", compiled))
	}
	return strings.Join(complaints, "\n")
}

// rewriteProject lets the project's packages be initialised again, and puts the simulator into main.
func (l *launcher) rewriteProject(ctx context.Context) error {
	packages, err := build.List[listed](ctx, l.build, "-deps", listedFields, l.main.ImportPath)
	if err != nil {
		return err
	}
	reboot, early := l.build.Bridge("internal/reboot", "Register"), l.build.Bridge("sim/internal/sandbox/early")
	l.setup.OwnKubeconfigFlag = !slices.ContainsFunc(packages, func(p listed) bool { return p.ImportPath == "sigs.k8s.io/controller-runtime/pkg/client/config" })
	used := map[string]bool{}
	for _, p := range slices.Backward(packages) {
		switch {
		case l.owns(p):
			l.hasTypes = l.hasTypes || hasTypes(p)
			for _, imported := range p.Imports {
				used[imported] = true
			}
		case used[p.ImportPath]:
			if err := l.allowSignalHandlers(ctx, p); err != nil {
				return err
			}
			if definesKinds(p) && !slices.ContainsFunc(l.providers, func(m build.Module) bool { return m.Path == p.Module.Path }) {
				l.providers = append(l.providers, *p.Module)
			}
		}
	}
	for _, p := range packages {
		if !l.owns(p) {
			continue
		}
		files, err := rewrite.Files(rewrite.Package{ImportPath: p.ImportPath, Name: p.Name, Dir: p.Dir, GoFiles: p.GoFiles}, l.build.LinkerFlags(), reboot, early)
		if err != nil {
			return err
		}
		for path, text := range files {
			l.build.Write(path, text)
		}
		if !slices.Contains(l.setup.Visible, p.Module.Dir) {
			l.setup.Visible = append(l.setup.Visible, p.Module.Dir)
		}
	}
	return l.addHarness(packages[len(packages)-1])
}

// definesKinds reports whether a package may be the API of another operator.
func definesKinds(p listed) bool {
	return p.Module != nil && !strings.HasPrefix(p.Module.Path, "k8s.io/") && p.Module.Path != "sigs.k8s.io/controller-runtime" &&
		slices.Contains(p.Imports, "k8s.io/apimachinery/pkg/apis/meta/v1")
}

// hasTypes reports whether a package has the method that every API type needs.
func hasTypes(p listed) bool {
	return slices.Contains(p.Imports, "k8s.io/apimachinery/pkg/runtime") && slices.ContainsFunc(p.GoFiles, func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(p.Dir, name)) // The build reports a file that cannot be read.
		return bytes.Contains(text, []byte(") DeepCopyObject() "))
	})
}

// owns reports whether a package is the project's: of main's module, of the workspace, or of a folder in main's module.
func (l *launcher) owns(p listed) bool {
	if p.Module == nil || p.Module.Path == source.Module || len(p.CgoFiles) > 0 {
		return false
	}
	inside := project.Relative(l.root, p.Dir) != p.Dir
	return p.Module.Main || p.Module.Path == l.main.Module.Path || inside && l.main.Module.Main
}
