package expression

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/lastwrite"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// An Expression is a compiled condition. Its exported fields may be set before its first use.
type Expression struct {
	// Message is said when the expression is false, in place of its text.
	Message string
	// NeedsObject makes it a failure that the selector picks nothing.
	NeedsObject bool
	// Namespaces are those that it reads by a literal name.
	Namespaces []string

	text    string
	each    *Selector
	catalog *catalog.Catalog
	tree    *cel.Ast
	// traced is slower than plain, and only run to explain a failure.
	plain, traced cel.Program

	// held is the state in which the expression last held as an invariant.
	held *snapshot
	// picked is set once the selector has picked an object.
	picked bool
}

// Compile checks an expression's syntax, its types, and the kinds and fields that it names.
// With a selector, it is evaluated for each object that this picks.
func Compile(text string, each *Selector, kinds *catalog.Catalog) (*Expression, error) {
	env, err := baseEnvironment()
	if err == nil && each != nil {
		env, err = env.Extend(cel.Variable("self", cel.DynType))
	}
	if err != nil {
		return nil, err
	}
	e := &Expression{text: strings.Join(strings.Fields(text), " "), each: each, catalog: kinds}
	if e.tree, err = check(env, text); err != nil {
		return nil, err
	}
	if e.Namespaces, err = checkFields(body(e.tree), each, kinds); err != nil {
		return nil, err
	}
	if e.plain, err = env.Program(e.tree); err != nil {
		return nil, err
	}
	e.traced, err = env.Program(e.tree, cel.EvalOptions(cel.OptTrackState))
	return e, err
}

func check(env *cel.Env, text string) (*cel.Ast, error) {
	tree, err := compile(env, text)
	if err != nil {
		return nil, fmt.Errorf("not valid CEL%s:\n%s", hint(err), strings.ReplaceAll(err.Error(), "ERROR: <input>:", ""))
	}
	if result := tree.NativeRep().GetType(body(tree).ID()); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the expression must be true or false, but its type is %s", result)
	}
	return tree, nil
}

func hint(err error) string {
	switch {
	case strings.Contains(err.Error(), "undeclared reference to 'self'"):
		return ` (self needs "each" beside "cel")`
	case strings.Contains(err.Error(), "no such key"):
		return " (guard a field that may be absent with has(a.b), or write a.?b.orValue(0))"
	}
	return ""
}

// Check says why the expression does not hold. One that cannot be evaluated does not hold.
// As an invariant, it is evaluated again only for the objects that the last write concerns.
func (e *Expression) Check(ctx context.Context, reader client.Reader) (err error) {
	written, isInvariant := lastwrite.From(ctx)
	c := &cluster{snapshot: e.held, ctx: ctx, catalog: e.catalog, listed: map[[2]string]ref.Val{}}
	if e.held = nil; isInvariant && c.snapshot != nil && c.reader == reader && !c.blind && written.Kind != catalog.CRD.Kind {
		err = e.checkAfter(c, written)
	} else {
		c.snapshot = newSnapshot(reader)
		err = e.checkAll(c)
	}
	if isInvariant && err == nil {
		e.held = c.snapshot
	}
	return err
}

// Reset forgets the runs so far, and reports whether the expression was evaluated in them for anything at all.
func (e *Expression) Reset() (evaluated bool) {
	evaluated, e.held, e.picked = e.picked || e.each == nil, nil, false
	return evaluated
}

func (e *Expression) checkAll(c *cluster) error {
	if e.each == nil {
		return e.evaluate(map[string]any{"cluster": c})
	}
	t, err := c.table(c.ctx, e.each.Kind)
	if err != nil {
		return err
	}
	if e.NeedsObject && !slices.ContainsFunc(t.items, e.each.picks) {
		return fmt.Errorf("no %s matches, so there is nothing of which %s could hold", e.each.Kind.Kind, e.text)
	}
	return e.checkEach(c, t.items)
}

func (e *Expression) checkAfter(c *cluster, written lastwrite.Object) error {
	stale, err := c.update(c.ctx, written)
	switch {
	case err != nil || e.each == nil && len(stale) == 0:
		return err
	case e.each == nil:
		return e.checkAll(c)
	case written.Group == e.each.Kind.Group && written.Kind == e.each.Kind.Kind:
		stale[client.ObjectKey{Namespace: written.Namespace, Name: written.Name}] = true
	}
	var items []item
	for _, key := range slices.SortedFunc(maps.Keys(stale), byKey) {
		items = append(items, c.tables[e.each.Kind.GroupKind()].find(key)...)
	}
	return e.checkEach(c, items)
}

func (e *Expression) checkEach(c *cluster, items []item) error {
	for _, object := range items {
		if !e.each.picks(object) {
			continue
		}
		e.picked, c.subject = true, object.ObjectKey
		if err := e.evaluate(map[string]any{"cluster": c, "self": object.Object}); err != nil {
			return fmt.Errorf("%s %s: %w", e.each.Kind.Kind, path.Join(object.Namespace, object.Name), err)
		}
	}
	return nil
}

func (e *Expression) evaluate(variables map[string]any) error {
	result, _, err := e.plain.Eval(variables)
	switch {
	case err != nil:
		return fmt.Errorf("%s cannot be evaluated: %w%s", e.text, err, hint(err))
	case result == types.True:
		return nil
	case result != types.False:
		return fmt.Errorf("%s is a %s, not true or false", e.text, result.Type().TypeName())
	case e.Message != "":
		return errors.New(e.Message + e.sides(variables))
	}
	return errors.New(e.text + " is false" + e.sides(variables))
}

var comparisons = map[string]string{
	operators.Equals: "==", operators.NotEquals: "!=",
	operators.Less: "<", operators.LessEquals: "<=", operators.Greater: ">", operators.GreaterEquals: ">=",
}

// sides shows the numbers of a comparison that failed. Text is not shown, as it may come from a Secret.
func (e *Expression) sides(variables map[string]any) string {
	call := body(e.tree).AsCall()
	symbol, isComparison := comparisons[call.FunctionName()]
	if !isComparison {
		return ""
	}
	_, details, err := e.traced.Eval(variables)
	if err != nil {
		return ""
	}
	left, _ := details.State().Value(call.Args()[0].ID())
	right, _ := details.State().Value(call.Args()[1].ID())
	if !isNumber(left) || !isNumber(right) {
		return ""
	}
	return fmt.Sprintf(" (wanted %v %s %v)", left.Value(), symbol, right.Value())
}

func isNumber(value ref.Val) bool {
	switch value.(type) {
	case types.Int, types.Uint, types.Double:
		return true
	}
	return false
}
