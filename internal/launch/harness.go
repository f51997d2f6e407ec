package launch

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
)

// addHarness gives main the file that puts the simulator in its place, with the fakes that are written in Go.
func (l *launcher) addHarness(main listed) error {
	imports := fmt.Sprintf("reconsimharness %q\n", l.build.Bridge("scenarios/internal/harness", "Enlist", "Handle"))
	calls := "reconsimharness.Enlist()\n"
	// Fakes from one file share its variables.
	packages := map[string]string{}
	for i, fake := range l.settings.Fakes {
		if fake.Handler == nil {
			continue
		}
		file := fake.Handler.File.Value
		name, known := packages[file]
		if !known {
			name = fmt.Sprint("reconsimfake", i)
			packages[file], imports = name, imports+fmt.Sprintf("%q\n", path.Join(main.ImportPath, name))
		}
		text, err := asPackage(name, fake.Handler)
		if err != nil {
			return err
		}
		l.build.Write(filepath.Join(main.Dir, name, "fake.go"), text)
		calls += fmt.Sprintf("reconsimharness.Handle(%d, %s.%s)\n", i, name, fake.Handler.Function)
	}
	l.build.Write(filepath.Join(main.Dir, "reconsim-harness.go"), fmt.Sprintf("package main\n\nimport (\n%s)\n\nfunc init() {\n%s}\n", imports, calls))
	return nil
}

var buildConstraint = regexp.MustCompile(`(?m)^//(go:build| \+build) .*$`)

// asPackage returns a handler's file as a package with the name, which every build includes.
func asPackage(name string, handler *format.Handler) (string, error) {
	file := handler.File.Value
	data, err := input.ReadFile(file)
	if err != nil {
		return "", err
	}
	syntax, err := parser.ParseFile(token.NewFileSet(), file, data, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	var exported []string
	for _, declaration := range syntax.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() {
			exported = append(exported, f.Name.Name)
		}
	}
	if !slices.Contains(exported, handler.Function) {
		return "", handler.File.Place.Errorf("%s: %w", file, nearest.Unknown("exported function", handler.Function, exported))
	}
	absolute, err := filepath.Abs(file)
	before, after := data[:syntax.Name.Pos()-syntax.FileStart], data[syntax.Name.End()-syntax.FileStart:]
	return fmt.Sprintf("//line %s:1\n%s%s%s", absolute, buildConstraint.ReplaceAll(before, nil), name, after), err
}
