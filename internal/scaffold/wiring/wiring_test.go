package wiring

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// manager stands in for controller-runtime in the programs of testdata. It
// lacks what a test must not call: the kubeconfig, signals and probes.
const manager = `package ctrl
type (
	Scheme struct{}
	Config struct{}
	Options struct{ Scheme *Scheme; Cache any }
	Manager interface{ GetScheme() *Scheme; GetConfig() *Config }
	Reconciler struct{ Scheme *Scheme; Image string; Workers int; Cloud any }
)
func NewScheme() *Scheme { return nil }
func AddToScheme(*Scheme) error { return nil }
func SetupWebhook(Manager) error { return nil }
func (*Reconciler) SetupWithManager(any, Manager) error { return nil }
`

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func check(source string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return nil, err
	}
	standard := importer.Default()
	config := types.Config{Importer: importerFunc(func(path string) (*types.Package, error) {
		if path == "example.com/manager" {
			return check(manager)
		}
		return standard.Import(path)
	})}
	return config.Check("", files, []*ast.File{file}, nil)
}

// assemble makes a file of the pieces, and returns it without its head if it compiles.
func assemble(t *testing.T, w *Wiring) string {
	options := "Scheme: " + w.Scheme
	for _, option := range w.Options {
		options += ", " + option.Field + ": " + option.Value
	}
	body := fmt.Sprintf("func config() ctrl.Options {\n%s\nreturn ctrl.Options{%s}\n}\n\nfunc setup(%s ctrl.Manager) (err error) {\n%s\nreturn nil\n}\n\n%s\n",
		strings.Join(w.Prelude, "\n"), options, w.Manager, strings.Join(w.Setup, "\n"), strings.Join(w.Declarations, "\n\n"))
	head := "package p\n"
	imports, err := Needed(head+body, append(w.Imports, Import{Path: "context"}, Import{Path: "errors"}))
	for _, i := range imports {
		head += fmt.Sprintf("import %s %q\n", i.Name, i.Path)
	}
	if err == nil {
		_, err = check(head + body)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, head+body)
	}
	formatted, _ := format.Source([]byte(body))
	return string(formatted)
}

func TestLiftedWiringCompiles(t *testing.T) {
	for _, name := range []string{"crowded", "run"} {
		t.Run(name, func(t *testing.T) {
			w, err := Read(filepath.Join("testdata", name), []string{"scheme"})
			if err != nil {
				t.Fatal(err)
			}
			got := assemble(t, w)
			want, _ := os.ReadFile(filepath.Join("testdata", name, "want.txt"))
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func readSource(t *testing.T, source string) (*Wiring, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(dir, nil)
}

func TestWhatCannotBeRead(t *testing.T) {
	for source, want := range map[string]string{
		"func main() {}":        "write the test by hand",
		"func main() {\n:= }\n": "main.go:3:1",
		"func main() { m, err := ctrl.NewManager(c, o); m.Start(nil) }": "sets up nothing",
	} {
		if _, err := readSource(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestAHelperThatReachesARealClusterIsPointedOut(t *testing.T) {
	w, err := readSource(t, "func main() { m, err := ctrl.NewManager(c, o); Setup(m, other()) }\nfunc other() any { return ctrl.GetConfigOrDie() }")
	if err != nil || len(w.Notes) != 1 || !strings.Contains(w.Notes[0], "reaches a real cluster") {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestImportsAreFoundByTheirUsualNames(t *testing.T) {
	want := []Import{{Path: "k8s.io/api/core/v1"}, {Path: "k8s.io/klog/v2"}, {Path: "gopkg.in/yaml.v3"}, {Path: "example.com/go-cloud"}, {Name: "x", Path: "os"}}
	got, err := Needed("package p; var _ = []any{v1.A, klog.A, yaml.A, cloud.A, x.A}", append([]Import{{Path: "fmt"}}, want...))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
