package cause

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// filtered finds an event that a predicate dropped, and that would have woken a controller with work to do.
func filtered(q *inquiry) *found {
	return q.filteredAmong(func(e *trace.Entry) bool { return e.Verb != "resync" })
}

// filteredReplacement finds such an event that told of a new object under an old name. Only a cache that lags gets one, which is not the cause.
func filteredReplacement(q *inquiry) *found {
	return q.filteredAmong(func(e *trace.Entry) bool { return e.Replaced })
}

func (q *inquiry) filteredAmong(suspect func(*trace.Entry) bool) *found {
	for _, e := range latest(q.run.where(isKind(trace.Filter)).where(suspect)) {
		proof := q.try(q.Departures, trace.Twist{Unfilter: e.Code}).as("if the predicate lets that event through")
		if proof == nil || len(e.Stack) == 0 {
			continue
		}
		name, line := "The predicate at", e.Stack[0]
		if e.Detail != "" {
			name = "A " + e.Detail + " of the watches that are set up at"
			if option := optionLine(line, e.Object.Kind, e.Detail); option != 0 {
				name, line.Line = "The "+e.Detail+" set at", option
			}
		}
		event := map[string]string{"add": "creation", "update": "update"}[e.Verb]
		if event == "" {
			event = "deletion"
		}
		text := fmt.Sprintf("%s %s dropped the %s of %s, which would have woken the controller %s.", name, line, event, e.Object, e.Text)
		if e.Replaced {
			text += " The object had been deleted and made again, and an informer that lists again tells that as one update, with a new UID."
		}
		return &found{proof: proof, evidence: entries{e}, lines: []trace.Frame{line}, text: text}
	}
	return nil
}

// optionLine takes the line that completes a builder, which is all that a stack shows. It returns the line
// that gives a kind its predicate, in that chain of calls or else in that function, or 0 if the source does not say.
func optionLine(end trace.Frame, kind, predicate string) int {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, end.File, nil, parser.SkipObjectResolution)
	if err != nil {
		return 0
	}
	line := func(at token.Pos) int { return files.Position(at).Line }
	var function, chain ast.Node
	for node := range ast.Preorder(file) {
		if line(node.Pos()) > end.Line || line(node.End()) < end.Line {
			continue
		}
		if call, ok := node.(*ast.CallExpr); ok && chain == nil && line(call.Lparen) == end.Line {
			chain = call.Fun
		} else if declaration, ok := node.(*ast.FuncDecl); ok {
			function = declaration
		}
	}
	options := optionsIn(chain, kind)
	if len(options) == 0 {
		options = optionsIn(function, kind)
	}
	if len(options) > 1 {
		options = slices.DeleteFunc(options, func(call *ast.CallExpr) bool {
			return !strings.Contains(types.ExprString(call.Args[len(call.Args)-1]), predicate+"{")
		})
	}
	if len(options) != 1 {
		return 0
	}
	return line(options[0].Lparen)
}

// plainArguments is how many arguments each of a builder's ways to watch a kind has before its options.
var plainArguments = map[string]int{"For": 1, "Owns": 1, "Watches": 2, "WatchesMetadata": 2}

// optionsIn returns the calls that may filter the kind. The scope may be nil.
func optionsIn(scope ast.Node, kind string) (options []*ast.CallExpr) {
	if scope == nil {
		return nil
	}
	for node := range ast.Preorder(scope) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		if method, ok := call.Fun.(*ast.SelectorExpr); ok {
			plain, watches := plainArguments[method.Sel.Name]
			if method.Sel.Name == "WithEventFilter" || watches && len(call.Args) > plain && strings.HasSuffix(types.ExprString(call.Args[0]), "."+kind+"{}") {
				options = append(options, call)
			}
		}
	}
	return options
}
