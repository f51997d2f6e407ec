package wiring

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// A global is a package-level declaration, or a statement of an init function.
type global struct {
	node   ast.Node
	prefix string   // the keyword that its source lacks
	serves []string // the names that it declares or sets up
}

// splitGlobals cuts the package into the smallest pieces that can be copied alone.
func (p *program) splitGlobals() {
	for _, decl := range p.decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d != p.main {
				p.globals = append(p.globals, functionGlobals(d)...)
			}
		case *ast.GenDecl:
			p.globals = append(p.globals, specGlobals(d)...)
		}
	}
}

func functionGlobals(f *ast.FuncDecl) (globals []global) {
	if f.Recv != nil {
		return []global{{node: f, serves: namesIn(f.Recv.List[0].Type)}}
	}
	if f.Name.Name != "init" {
		return []global{{node: f, serves: []string{f.Name.Name}}}
	}
	for _, stmt := range f.Body.List {
		globals = append(globals, global{node: stmt, serves: namesIn(stmt)})
	}
	return globals
}

func specGlobals(decl *ast.GenDecl) (globals []global) {
	whole := global{node: decl}
	for _, spec := range decl.Specs {
		part := global{node: spec, prefix: decl.Tok.String() + " "}
		for _, name := range targets(spec) {
			part.serves = append(part.serves, lastName(name))
		}
		globals, whole.serves = append(globals, part), append(whole.serves, part.serves...)
	}
	if decl.Tok == token.CONST {
		return []global{whole} // iota counts through the group
	}
	return globals
}

func namesIn(node ast.Node) (all []string) {
	names(node, func(name *ast.Ident) { all = append(all, name.Name) })
	return all
}

func (g global) inInit() bool {
	_, ok := g.node.(ast.Stmt)
	return ok
}

// useGlobal returns the name if the package declares it, and changes it in
// place if the test's package has taken it.
func (p *program) useGlobal(name *ast.Ident) []string {
	original := name.Name
	if !slices.ContainsFunc(p.globals, func(g global) bool { return !g.inInit() && slices.Contains(g.serves, original) }) {
		return nil
	}
	if slices.Contains(p.taken, original) {
		name.Name += "OfMain"
	}
	return []string{original}
}

// declarations returns the source of the named globals and of all that they need.
func (p *program) declarations(needed []string) []string {
	kept := make([]bool, len(p.globals))
	for i := 0; i < len(needed); i++ {
		for j, g := range p.globals {
			if !kept[j] && slices.Contains(g.serves, needed[i]) {
				kept[j] = true
				names(g.node, func(name *ast.Ident) { needed = append(needed, p.useGlobal(name)...) })
			}
		}
	}
	var sources, inits []string
	for j, g := range p.globals {
		switch {
		case kept[j] && g.inInit():
			inits = append(inits, p.print(g.node))
		case kept[j]:
			sources = append(sources, g.prefix+p.print(g.node))
		}
	}
	if len(inits) > 0 {
		sources = append(sources, "func init() {\n"+strings.Join(inits, "\n")+"\n}")
	}
	return sources
}
