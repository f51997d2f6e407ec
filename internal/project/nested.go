package project

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// NestedMain returns the folder of the likeliest operator in the modules below top, or "".
// It is for a repository whose top is no module, or one with no main beside those of its tools and tests.
func NestedMain(top string) string {
	var packages []Package
	for _, file := range filesIn(top, ".go") {
		syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly)
		if err != nil || syntax.Name.Name != "main" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		i := slices.IndexFunc(packages, func(p Package) bool { return p.Dir == filepath.Dir(file) })
		if i < 0 {
			i, packages = len(packages), append(packages, Package{Name: "main", Dir: filepath.Dir(file)})
		}
		packages[i].GoFiles = append(packages[i].GoFiles, filepath.Base(file))
	}
	mains := slices.DeleteFunc(Mains(top, packages), func(p Package) bool { return p.Likelihood < 0 })
	if len(mains) == 0 || slices.ContainsFunc(mains, func(p Package) bool { return ModuleOf(top, p.Dir) == top }) {
		return ""
	}
	return mains[0].Dir
}

// ModuleOf returns the folder of the module below top that holds a path, or else top.
func ModuleOf(top, path string) string {
	for ; path != top && Relative(top, path) != path; path = filepath.Dir(path) {
		if holds(path, "go.mod") {
			return path
		}
	}
	return top
}

// StandsAlone reports whether a nested module is a project of its own, with manifests in a usual place.
// A Go package may have the name of one, such as config.
func StandsAlone(module string) bool {
	hasYAML := func(place string) bool { return filepath.Ext(place) == ".yaml" || len(yamlFiles(place)) > 0 }
	return slices.ContainsFunc(slices.Concat(manifestPlaces, lastPlaces), func(pattern string) bool { return slices.ContainsFunc(glob(module, pattern), hasYAML) })
}
