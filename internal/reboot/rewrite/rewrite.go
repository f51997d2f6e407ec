// Package rewrite makes the source that lets package reboot initialise a package again.
//
// Each variable's initialiser is repeated in a function at the end of its file, and
// each init function gets a name. No line moves. Files that protoc wrote are left
// alone: they register their types for good, and never change their variables.
// So are variables that the linker sets, since their source does not have their value.
package rewrite

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Package is what go list says of one.
type Package struct {
	ImportPath, Name, Dir string
	GoFiles               []string
}

var definition = regexp.MustCompile(`(?:^|[\s=])--?X[= ]+['"]?([^\s=]+)\.(\w+)=`)

// linkedBy returns the package's variables that the flags set with -X.
func (p Package) linkedBy(flags string) (names []string) {
	for _, set := range definition.FindAllStringSubmatch(flags, -1) {
		if set[1] == p.ImportPath && p.Name != "main" || set[1] == "main" && p.Name == "main" {
			names = append(names, set[2])
		}
	}
	return names
}

type file struct {
	syntax *ast.File
	// text is the original, and edited has the names of its init functions.
	text, edited, appendix string
}

type rewriter struct {
	positions *token.FileSet
	// files lacks those that are left alone.
	files map[string]*file
	// linked are the variables that the linker sets, and variables the others.
	linked, variables []string
	calls             []string
}

// Files returns the package's changed files and one new one, by path. The new one registers
// the package with the Register of the package reboot, and also imports the package first.
func Files(p Package, linkerFlags, reboot, first string) (map[string]string, error) {
	r := &rewriter{positions: token.NewFileSet(), files: map[string]*file{}, linked: p.linkedBy(linkerFlags)}
	var all []*ast.File
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(r.positions, path, data, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		if all = append(all, syntax); !strings.HasSuffix(name, ".pb.go") {
			r.files[path] = &file{syntax: syntax, text: string(data), edited: string(data)}
		}
	}
	// The order depends only on references within the package, so imports need not resolve.
	info := &types.Info{}
	_, _ = (&types.Config{Error: func(error) {}}).Check(p.ImportPath, r.positions, all, info)
	for _, initializer := range info.InitOrder {
		r.repeat(initializer)
	}
	written := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		f := r.files[path]
		if r.declare(f); f.appendix != "" {
			written[path] = f.edited + "\n" + f.appendix
		}
	}
	written[filepath.Join(p.Dir, "reconsim-reboot.go")] = fmt.Sprintf(
		"package %s\n\nimport (\n\treconsimreboot %q\n\t_ %q\n)\n\nfunc init() {\n\treconsimreboot.Register(%q, func() {\n%s}, %s)\n}\n",
		p.Name, reboot, first, p.ImportPath, strings.Join(r.calls, ""), strings.Join(r.variables, ", "))
	return written, nil
}

func (r *rewriter) call(prefix string) (name string) {
	name = fmt.Sprint(prefix, len(r.calls))
	r.calls = append(r.calls, name+"()\n")
	return name
}

func (r *rewriter) repeat(initializer *types.Initializer) {
	from, to := r.positions.PositionFor(initializer.Rhs.Pos(), false), r.positions.PositionFor(initializer.Rhs.End(), false)
	var names []string
	for _, variable := range initializer.Lhs {
		names = append(names, variable.Name())
	}
	// The linker sets no variable whose initialiser calls something.
	if slices.Contains(r.linked, names[0]) && !calls(initializer.Rhs) {
		return
	}
	// A blank variable that calls nothing only asserts a type.
	if f := r.files[from.Filename]; f != nil && (!slices.Equal(names, []string{"_"}) || calls(initializer.Rhs)) {
		f.appendix += fmt.Sprintf("func %s() { %s = /*line :%d:%d*/%s }\n",
			r.call("reconsimVariable"), strings.Join(names, ", "), from.Line, from.Column, f.text[from.Offset:to.Offset])
	}
}

func calls(expression ast.Expr) bool {
	for node := range ast.Preorder(expression) {
		if _, ok := node.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

// declare notes a file's variables, and names its init functions.
func (r *rewriter) declare(f *file) {
	for _, declaration := range f.syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Name.Name == "init" && d.Recv == nil {
				name := r.call("reconsimInit")
				at := r.positions.PositionFor(d.Name.Pos(), false).Offset + len(f.edited) - len(f.text)
				f.edited = f.edited[:at] + name + f.edited[at+len("init"):]
				f.appendix += fmt.Sprintf("func init() { %s() }\n", name)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.VAR && !setByCompiler(d.Doc) && !setByCompiler(v.Doc) {
					r.note(v.Names)
				}
			}
		}
	}
}

func (r *rewriter) note(names []*ast.Ident) {
	for _, name := range names {
		if name.Name != "_" && !slices.Contains(r.linked, name.Name) {
			r.variables = append(r.variables, "&"+name.Name)
		}
	}
}

func setByCompiler(doc *ast.CommentGroup) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:embed") || strings.HasPrefix(c.Text, "//go:linkname")
	})
}
