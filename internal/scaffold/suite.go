package scaffold

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/reconsim/reconsim/internal/scaffold/wiring"
)

const testFile = "reconsim_test.go"

// A suite is the package that the test joins. The test is an external one, so
// that it may import any package of the project without making a cycle.
type suite struct {
	Folder  string // relative to the project
	Package string
	Ginkgo  bool
	taken   []string // the names that its other files use
}

// findSuite returns the first Ginkgo suite among the project's controllers and
// webhooks, or else a package of the test's own.
func findSuite(p *project) suite {
	for _, top := range []string{"internal/controller", "internal/controllers", "controllers", "pkg/controller", "pkg/controllers", "internal/webhook"} {
		found := ""
		_ = filepath.WalkDir(p.path(top), func(path string, _ fs.DirEntry, _ error) error {
			closer := found == "" || strings.Count(path, string(filepath.Separator)) < strings.Count(found, string(filepath.Separator))
			if closer && strings.HasSuffix(path, "_test.go") && holds(path, "RunSpecs(") && !holds(path, "//go:build") {
				found = path
			}
			return nil // a folder that cannot be read has no suite to join
		})
		if found != "" {
			return joinSuite(p, filepath.Dir(found))
		}
	}
	return suite{Folder: home, Package: "reconsim_test"}
}

func joinSuite(p *project, dir string) suite {
	s := suite{Folder: p.relative(dir), Package: filepath.Base(dir) + "_test", Ginkgo: true}
	paths, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil || filepath.Base(path) == testFile {
			continue
		}
		if s.Package = strings.TrimSuffix(file.Name.Name, "_test") + "_test"; s.Package == file.Name.Name {
			s.taken = append(s.taken, wiring.Names(file)...)
		}
	}
	return s
}
