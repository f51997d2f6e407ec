package cause

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// filtered finds an event that a predicate dropped, and that would have woken a controller with work to do.
func filtered(q *inquiry) *found {
	dropped := q.run.where(isKind(trace.Filter)).where(func(e *trace.Entry) bool { return e.Verb != "resync" })
	for _, e := range latest(dropped) {
		proof := q.try(q.Departures, trace.Twist{Unfilter: e.Code}).as("if the predicate lets that event through")
		if proof == nil || len(e.Stack) == 0 {
			continue
		}
		name, line := "The predicate at", e.Stack[0]
		if e.Detail != "" {
			name, line = "The "+e.Detail+" set at", optionIn(line, e.Object.Kind)
		}
		event := map[string]string{"add": "creation", "update": "update"}[e.Verb]
		if event == "" {
			event = "deletion"
		}
		return &found{proof: proof, evidence: entries{e}, lines: []trace.Frame{line}, text: fmt.Sprintf(
			"%s %s dropped the %s of %s, which would have woken the controller %s.", name, line, event, e.Object, e.Text)}
	}
	return nil
}

// optionIn takes the last line of a builder's chain of calls, which is all that a stack
// shows. It returns the line of the chain that gives a kind its predicates, if the source says.
func optionIn(end trace.Frame, kind string) trace.Frame {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, end.File, nil, parser.SkipObjectResolution)
	if err != nil {
		return end
	}
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok || files.Position(call.Lparen).Line != end.Line {
			continue
		}
		if option := optionOf(call, kind); option != nil {
			end.Line = files.Position(option.Lparen).Line
			break
		}
	}
	return end
}

// optionOf returns the one call of a chain that filters the kind, or nil if there are none or several.
func optionOf(call *ast.CallExpr, kind string) *ast.CallExpr {
	var options []*ast.CallExpr
	for call != nil {
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok {
			break
		}
		if method.Sel.Name == "WithEventFilter" || len(call.Args) > 1 && strings.HasSuffix(types.ExprString(call.Args[0]), "."+kind+"{}") {
			options = append(options, call)
		}
		call, _ = method.X.(*ast.CallExpr)
	}
	if len(options) != 1 {
		return nil
	}
	return options[0]
}
