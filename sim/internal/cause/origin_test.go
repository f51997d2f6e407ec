package cause

import (
	"go/ast"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestAListThatManyBranchesAppendToIsNotFollowedForEver(t *testing.T) {
	const branches = 60
	file := filepath.Join(t.TempDir(), "a.go")
	text := "package a\nfunc f(all []int) {\n" + strings.Repeat("if on { all = append(all, 1) }\n", branches) + "_ = all[0]\n}\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	stack := []trace.Frame{{File: file, Line: branches + 3}}
	source := readPackages(stack)
	for _, node := range source.nodesAt(stack[0]) {
		if item, ok := node.(*ast.IndexExpr); ok && len(source.originOf(item, stack).readings()) > mostFollowed {
			t.Error("it has more readings than variables were followed")
		}
	}
}
