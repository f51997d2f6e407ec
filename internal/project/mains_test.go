package project

import (
	"path/filepath"
	"testing"
)

func TestTheLikeliestMainComesFirst(t *testing.T) {
	root := tree(t, map[string]string{
		"cmd/cli/main.go": `"k8s.io/client-go"`, "cmd/widgets/main.go": "ctrl.NewManager(", "test/e2e/operator/main.go": "ctrl.NewManager(",
		"cmd/mock/main.go": "ctrl.NewManager(",
	})
	var packages []Package
	for _, dir := range []string{"cmd/cli", "test/e2e/operator", "cmd/mock", "cmd/widgets"} {
		packages = append(packages, Package{ImportPath: dir, Name: "main", Dir: filepath.Join(root, dir), GoFiles: []string{"main.go"}})
	}
	want(t, "main", Mains(root, packages)[0].ImportPath, "cmd/widgets")
}

func TestAnotherLibrarysManagerSaysLessThanAnOperatorsName(t *testing.T) {
	for source, first := range map[string]string{"tools.NewManager(": "cmd/operator", `"sigs.k8s.io/controller-runtime" ctrl.NewManager(`: "cmd/agent"} {
		root := tree(t, map[string]string{"cmd/agent/main.go": source, "cmd/operator/main.go": "app.Run()"})
		var packages []Package
		for _, dir := range []string{"cmd/agent", "cmd/operator"} {
			packages = append(packages, Package{ImportPath: dir, Name: "main", Dir: filepath.Join(root, dir), GoFiles: []string{"main.go"}})
		}
		want(t, source, Mains(root, packages)[0].ImportPath, first)
	}
}
