package expression

import (
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/reconsim/reconsim/internal/upstream"
)

// baseEnvironment is the API server's own, with every library that it has.
// Scenario files may also use cel.bind, reverse text, and mix types in a literal.
var baseEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	kubernetes := upstream.BaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	return kubernetes.Extend(append(clusterFunctions(), ext.Bindings(), cel.ASTValidators(mixedLiterals{}),
		cel.Function("reverse", cel.MemberOverload("string_reverse", []*cel.Type{cel.StringType}, cel.StringType, cel.UnaryBinding(reverse))),
	)...)
})

func reverse(text ref.Val) ref.Val {
	runes := []rune(string(text.(types.String)))
	slices.Reverse(runes)
	return types.String(runes)
}

// mixedLiterals allows literals such as {'name': 'web', 'port': 80} anywhere inside dyn().
// An environment cannot drop the rule against them, only make exceptions.
type mixedLiterals struct{}

func (mixedLiterals) Name() string                                                  { return "reconsim.mixed_literals" }
func (mixedLiterals) Validate(*cel.Env, cel.ValidatorConfig, *ast.AST, *cel.Issues) {}

func (mixedLiterals) Configure(config cel.MutableValidatorConfig) error {
	return config.Set(cel.HomogeneousAggregateLiteralExemptFunctions, []string{overloads.TypeConvertDyn})
}

// compile returns the checked tree of dyn(text), for the sake of mixedLiterals.
func compile(env *cel.Env, text string) (*cel.Ast, error) {
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	tree := parsed.NativeRep()
	*tree = *ast.NewAST(ast.NewExprFactory().NewCall(ast.MaxID(tree), overloads.TypeConvertDyn, tree.Expr()), tree.SourceInfo())
	checked, issues := env.Check(parsed)
	return checked, issues.Err()
}

// body returns the user's part of what compile made.
func body(tree *cel.Ast) ast.Expr { return tree.NativeRep().Expr().AsCall().Args()[0] }
