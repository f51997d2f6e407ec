package scaffold

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/input"
)

// A project is a kubebuilder project, as its PROJECT file describes it.
type project struct {
	root       string
	Name       string     `json:"projectName"`
	Namespaced bool       `json:"namespaced"`
	Resources  []resource `json:"resources"`
}

type resource struct {
	Domain      string `json:"domain"`
	Group       string `json:"group"`
	Version     string `json:"version"`
	Kind        string `json:"kind"`
	Plural      string `json:"plural"`
	Controller  bool   `json:"controller"`
	Controllers []any  `json:"controllers"`
	External    bool   `json:"external"`
	API         any    `json:"api"`
	Webhooks    struct {
		Defaulting bool `json:"defaulting"`
		Validation bool `json:"validation"`
	} `json:"webhooks"`
}

func (r resource) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: strings.Trim(r.Group+"."+r.Domain, "."), Kind: r.Kind}
}

func (r resource) hasController() bool { return r.Controller || len(r.Controllers) > 0 }
func (r resource) hasAdmission() bool  { return r.Webhooks.Defaulting || r.Webhooks.Validation }

func readProject(dir string) (*project, error) {
	root, err := findRoot(dir)
	if err != nil {
		return nil, err
	}
	p := &project{root: root}
	data, err := input.ReadFile(p.path("PROJECT"))
	if err != nil {
		return nil, err
	}
	if _, err := input.Parse(input.Place{File: p.path("PROJECT"), Line: 1}, data); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(data, p); err != nil {
		return nil, fmt.Errorf("%s is not as kubebuilder writes it: %w", p.path("PROJECT"), err)
	}
	p.Name = cmp.Or(p.Name, filepath.Base(root))
	return p, nil
}

// findRoot returns the nearest folder, from dir upwards, that has a PROJECT file.
func findRoot(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(start); err != nil {
		return "", err
	}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, "PROJECT")); err == nil && !info.IsDir() {
			return dir, nil
		}
	}
	return "", fmt.Errorf("there is no PROJECT file in %s or above it; run init in a kubebuilder project, or write the test by hand, with sim.Test", start)
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

// relative is the inverse of path.
func (p *project) relative(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, p.root+string(filepath.Separator)))
}

func (p *project) has(name string) bool {
	_, err := os.Stat(p.path(name))
	return err == nil
}

// holds reports whether a file can be read and has the text in it.
func holds(path, text string) bool {
	data, _ := os.ReadFile(path)
	return bytes.Contains(data, []byte(text))
}

// mainFolder returns the folder of the operator's main package.
func (p *project) mainFolder() (string, error) {
	others, _ := filepath.Glob(p.path("cmd/*/main.go"))
	others = slices.DeleteFunc(others, func(file string) bool { return !holds(file, "NewManager(") })
	for _, file := range append([]string{p.path("cmd/main.go"), p.path("main.go")}, others...) {
		if _, err := os.Stat(file); err == nil {
			return filepath.Dir(file), nil
		}
	}
	return "", fmt.Errorf("%s has no cmd/main.go, main.go or cmd/*/main.go that makes a manager; write the test by hand, with sim.Manager", p.root)
}
