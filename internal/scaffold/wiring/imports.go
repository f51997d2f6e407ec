package wiring

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An Import is one line of an import declaration. Name may be empty.
type Import struct{ Name, Path string }

func importsOf(file *ast.File) (imports []Import) {
	for _, spec := range file.Imports {
		i := Import{Path: strings.Trim(spec.Path.Value, "\"`")}
		if spec.Name != nil {
			i.Name = spec.Name.Name
		}
		imports = append(imports, i)
	}
	return imports
}

// Needed picks the imports that the source of a file uses. Where several have
// the same name, the first wins.
func Needed(source string, candidates []Import) ([]Import, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		return nil, err
	}
	var needed []Import
	for _, name := range qualifiers(file) {
		i := slices.IndexFunc(candidates, func(c Import) bool { return c.plainName() == name })
		if i < 0 {
			i = slices.IndexFunc(candidates, func(c Import) bool { return c.Name == "" && c.mayBeCalled(name) })
		}
		if i >= 0 && !slices.Contains(needed, candidates[i]) {
			needed = append(needed, candidates[i])
		}
	}
	return needed, nil
}

// qualifiers returns each a of an a.b that the file does not declare.
func qualifiers(file *ast.File) (all []string) {
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && !declaredAt(name).IsValid() {
				all = append(all, name.Name)
			}
		}
	}
	return all
}

func (i Import) plainName() string {
	if i.Name != "" {
		return i.Name
	}
	return path.Base(i.Path)
}

var versionSuffix = regexp.MustCompile(`[./]v\d+$`)

// mayBeCalled allows for paths such as klog/v2, yaml.v3 and go-redis.
func (i Import) mayBeCalled(name string) bool {
	base := path.Base(versionSuffix.ReplaceAllString(i.Path, ""))
	return strings.ReplaceAll(base, "-", "") == name || slices.Contains(strings.FieldsFunc(base, func(r rune) bool { return r == '-' || r == '.' }), name)
}

// Names returns the names that a file declares or imports, which no other file
// of its package may declare.
func Names(file *ast.File) (all []string) {
	for _, i := range importsOf(file) {
		all = append(all, i.plainName())
	}
	p := program{decls: file.Decls}
	p.splitGlobals()
	for _, g := range p.globals {
		if !g.inInit() {
			all = append(all, g.serves...)
		}
	}
	return all
}
