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

func TestAModuleStandsAloneOnlyWithManifests(t *testing.T) {
	for file, alone := range map[string]string{"config/crd/a.yaml": "true", "install.yaml": "true", "config/config.go": "false"} {
		want(t, file, StandsAlone(tree(t, map[string]string{file: ""})), alone)
	}
}
