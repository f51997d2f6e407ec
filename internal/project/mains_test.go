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
