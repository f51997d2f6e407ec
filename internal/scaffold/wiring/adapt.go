package wiring

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// An adaptation says what stands in a test for things that only a process has.
// An empty field leaves the thing as it is.
type adaptation struct {
	exit   string // the statement that gives up with err
	config string // the cluster's rest.Config
	scheme string
}

// adapt edits the main function so that its statements can run inside a test.
func (p *program) adapt(a adaptation) {
	scheme, _ := p.option("Scheme").(*ast.Ident)
	for i, stmt := range p.body {
		p.body[i], _ = astutil.Apply(stmt, func(c *astutil.Cursor) bool {
			if name, ok := c.Node().(*ast.Ident); ok && a.scheme != "" && scheme != nil && i > p.creation && isValue(c) && same(name, scheme) {
				c.Replace(verbatim(name, a.scheme))
			}
			return true
		}, func(c *astutil.Cursor) bool {
			if replacement := a.replacement(c.Node()); replacement != nil {
				c.Replace(replacement)
			}
			return true
		}).(ast.Stmt)
		a.replaceExits(p.body[i])
	}
}

// isValue reports whether the cursor is on something other than a field's name.
func isValue(c *astutil.Cursor) bool { return c.Name() != "Sel" && c.Name() != "Key" }

func (a adaptation) replacement(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.ExprStmt:
		return flagDefault(n)
	case *ast.SelectorExpr:
		return privateFlags(n)
	case *ast.IfStmt:
		if isWebhookSwitch(n) {
			return unwrap(n.Body)
		}
	case *ast.CallExpr:
		return a.ownResource(n)
	}
	return nil
}

// ownResource replaces a call that takes something from the real process.
func (a adaptation) ownResource(call *ast.CallExpr) ast.Node {
	switch name := dotted(call.Fun); {
	case lastName(call.Fun) == "SetupSignalHandler":
		return verbatim(call, "context.Background()")
	case a.config == "":
		return nil
	case lastName(call.Fun) == "GetConfigOrDie":
		return verbatim(call, a.config)
	case name == "ctrl.GetConfig" || name == "config.GetConfig" || name == "rest.InClusterConfig":
		return verbatim(call, a.config+", error(nil)")
	}
	return nil
}

func isFlagPackage(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && !declaredAt(name).IsValid() && (name.Name == "flag" || name.Name == "pflag")
}

// flagDefault turns flag.StringVar(&x, name, value, usage) into x = value.
func flagDefault(stmt *ast.ExprStmt) ast.Node {
	call := calledBy(stmt)
	if call == nil || len(call.Args) < 4 || !definesFlagVariable(call.Fun) {
		return nil
	}
	address, ok := call.Args[0].(*ast.UnaryExpr)
	if !ok {
		return nil
	}
	return &ast.AssignStmt{Lhs: []ast.Expr{address.X}, Tok: token.ASSIGN, Rhs: []ast.Expr{call.Args[len(call.Args)-2]}}
}

func definesFlagVariable(function ast.Expr) bool {
	selector, ok := function.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	name := strings.TrimSuffix(selector.Sel.Name, "P")
	return isFlagPackage(selector.X) && strings.HasSuffix(name, "Var") && name != "Var" && name != "TextVar"
}

// privateFlags defines any other flag in a set of its own, since setup runs
// many times and the process's set refuses a name twice.
func privateFlags(selector *ast.SelectorExpr) ast.Node {
	if !isFlagPackage(selector.X) || definesFlagVariable(selector) {
		return nil
	}
	set := verbatim(selector, "new("+lastName(selector.X)+".FlagSet)")
	if selector.Sel.Name == "CommandLine" {
		return set
	}
	definers := []string{"Bool", "BoolFunc", "Duration", "Float64", "Func", "Int", "Int32", "Int64", "String", "StringSlice", "TextVar", "Uint", "Uint64", "Var"}
	if slices.Contains(definers, strings.TrimSuffix(selector.Sel.Name, "P")) {
		return &ast.SelectorExpr{X: set, Sel: selector.Sel}
	}
	return nil
}

// isWebhookSwitch finds kubebuilder's test of ENABLE_WEBHOOKS. A run that has
// the webhook configurations must serve them, whatever the developer's shell says.
func isWebhookSwitch(stmt *ast.IfStmt) bool {
	test, ok := stmt.Cond.(*ast.BinaryExpr)
	if !ok || stmt.Init != nil || stmt.Else != nil || test.Op != token.NEQ {
		return false
	}
	call, ok := test.X.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return false
	}
	name, ok := call.Args[0].(*ast.BasicLit)
	return ok && name.Value == `"ENABLE_WEBHOOKS"`
}

func unwrap(block *ast.BlockStmt) ast.Stmt {
	if len(block.List) == 1 {
		if only, ok := block.List[0].(*ast.IfStmt); ok {
			return only
		}
	}
	return block
}

// replaceExits makes each block that ends the process give up with an error.
// Function literals run elsewhere, and are left alone.
func (a adaptation) replaceExits(stmt ast.Stmt) {
	onError := map[*ast.BlockStmt]bool{}
	ast.Inspect(stmt, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.IfStmt:
			onError[n.Body] = testsErr(n)
		case *ast.BlockStmt:
			a.replaceExit(n, onError[n])
		}
		return true
	})
}

func (a adaptation) replaceExit(block *ast.BlockStmt, onError bool) {
	last := len(block.List) - 1
	switch {
	case last < 0 || !exits(block.List[last]):
	case onError:
		block.List = []ast.Stmt{&ast.ExprStmt{X: verbatim(block.List[0], a.exit)}}
		block.Rbrace = block.List[0].Pos()
	default:
		block.List[last] = &ast.ExprStmt{X: verbatim(block.List[last], strings.Replace(a.exit, "err", `errors.New("main exits here")`, 1))}
	}
}

func exits(stmt ast.Stmt) bool {
	if call := calledBy(stmt); call != nil {
		return dotted(call.Fun) == "os.Exit" || strings.HasPrefix(lastName(call.Fun), "Fatal")
	}
	_, returns := stmt.(*ast.ReturnStmt)
	return returns
}

// testsErr reports whether the condition is err != nil.
func testsErr(stmt *ast.IfStmt) bool {
	test, ok := stmt.Cond.(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && lastName(test.X) == "err" && lastName(test.Y) == "nil"
}
