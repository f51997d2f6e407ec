package project

import (
	"path/filepath"
	"testing"
)

func TestAMainIsSoughtInNestedModulesIfTheTopHasNone(t *testing.T) {
	for own, found := range map[string]string{"api/types.go": "runtime/cmd/widgets", "hack/gen/main.go": "runtime/cmd/widgets", "cmd/main.go": ""} {
		files := map[string]string{
			"go.mod": "", "runtime/go.mod": "", "runtime/cmd/agent/main.go": "package main", "runtime/cmd/widgets/main.go": "package main\nvar _ = ctrl.NewManager(",
			own: "package main",
		}
		files["api/types.go"] = "package api"
		top := tree(t, files)
		want(t, own, Relative(top, NestedMain(top)), found)
		want(t, "module", Relative(top, ModuleOf(top, filepath.Join(top, "runtime/cmd/widgets"))), "runtime")
	}
}
