package scaffold

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/reconsim/reconsim/internal/scaffold/wiring"
)

const module = "github.com/reconsim/reconsim"

//go:embed templates
var templates embed.FS

// ownImports are those that the test's template, and the wiring's adaptations, may use.
var ownImports = []wiring.Import{
	{Path: "context"}, {Path: "errors"}, {Path: "os"}, {Path: "testing"},
	{Path: "github.com/onsi/ginkgo/v2"},
	{Path: module + "/scenarios"}, {Path: module + "/sim"},
	{Path: "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"},
	{Path: "sigs.k8s.io/controller-runtime", Name: "ctrl"},
	{Path: "sigs.k8s.io/controller-runtime/pkg/cache"},
	{Path: "sigs.k8s.io/yaml"},
}

// A view is what the templates show.
type view struct {
	*cluster
	Name, Main string
	Suite      suite
	Wiring     *wiring.Wiring
	Imports    []string // groups of lines
}

// From returns a path of the project as seen from one of its folders, quoted.
func (view) From(folder, target string) string {
	from, to := strings.Split(folder, "/"), strings.Split(target, "/")
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	return strconv.Quote(strings.Repeat("../", len(from)) + path.Join(to...))
}

func render(name string, data any) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, data)
	return out.Bytes(), err
}

func (p *Plan) addScenario(project *project, c *cluster) error {
	content, err := render("scenario.yaml.tmpl", view{cluster: c, Name: project.Name, Suite: findSuite(project)})
	p.add(home+"/scenarios/samples.yaml", content)
	return err
}

func (p *Plan) addTest(project *project, c *cluster) error {
	main, err := project.mainFolder()
	if err != nil {
		return err
	}
	v := view{cluster: c, Name: project.Name, Suite: findSuite(project)}
	if v.Wiring, err = wiring.Read(main, v.Suite.taken); err != nil {
		return err
	}
	v.Main = project.relative(v.Wiring.File)
	source, err := v.testSource()
	if err != nil {
		return fmt.Errorf("the wiring in %s does not carry over; write the test by hand, with sim.Manager: %w", v.Main, err)
	}
	p.add(v.Suite.Folder+"/"+testFile, source)
	for _, note := range v.Wiring.Notes {
		p.note("%s", note)
	}
	if !holds(project.path("go.mod"), module) {
		p.note("go.mod does not have reconsim yet. To use a checkout of it: go mod edit -replace %s=FOLDER", module)
	}
	p.Commands = append(p.Commands, "go mod tidy", fmt.Sprintf("go test ./%s -run Reconsim", v.Suite.Folder))
	return nil
}

// testSource renders the test twice: first to see which imports it needs.
func (v view) testSource() ([]byte, error) {
	source, err := render("test.go.tmpl", v)
	if err != nil {
		return nil, err
	}
	imports, err := wiring.Needed(string(source), slices.Concat(v.Wiring.Imports, ownImports))
	if err != nil {
		return nil, err
	}
	v.Imports = groupImports(imports)
	if source, err = render("test.go.tmpl", v); err != nil {
		return nil, err
	}
	return format.Source(source)
}

// groupImports sets the standard library's apart.
func groupImports(imports []wiring.Import) []string {
	groups := make([]string, 2)
	for _, i := range imports {
		host, _, _ := strings.Cut(i.Path, "/")
		groups[min(strings.Count(host, "."), 1)] += fmt.Sprintf("%s %q\n", i.Name, i.Path)
	}
	return groups
}
