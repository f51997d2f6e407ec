package locate_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/locate"
)

func TestFilesAreNamedFromTheirRoot(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, file := range []string{"repo/.git", "repo/operator/go.mod", "repo/operator/a.go", "unpacked/go.mod", "unpacked/api/b.go"} {
		g.Expect(os.MkdirAll(filepath.Join(dir, filepath.Dir(file)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, file), nil, 0o600)).To(Succeed())
	}
	t.Chdir(filepath.Join(dir, "repo", "operator"))
	for file, want := range map[string]string{
		"a.go":                                  "operator/a.go",
		filepath.Join(dir, "unpacked/api/b.go"): "api/b.go",
		"/go/pkg/mod/example.com/op@v1.0.0/pkg/c.go": "example.com/op@v1.0.0/pkg/c.go",
		"example.com/trimmed/d.go":                   "example.com/trimmed/d.go",
	} {
		g.Expect(locate.Line(file, 1).File).To(Equal(want))
	}
}
