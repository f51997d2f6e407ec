package format

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/sim"
)

// A custom type decodes and describes itself.
type custom interface {
	decode(d decoder, n *yaml.Node) error
	schema() *schema
}

// Text is a string that can only be judged later, and so keeps its place.
type Text struct {
	Value string
	Place input.Place
}

func (t *Text) decode(d decoder, n *yaml.Node) (err error) {
	t.Place = d.at(n)
	t.Value, err = d.text(n)
	return err
}

func (*Text) schema() *schema { return &schema{Type: "string"} }

// An Expression is in CEL.
type Expression struct{ Text }

func (e *Expression) decode(d decoder, n *yaml.Node) error {
	if strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") {
		return d.at(n).Errorf("YAML takes the ! at the start of the expression for a tag, and drops it; put the expression in quotes")
	}
	return e.Text.decode(d, n)
}

// A Path is written relative to its scenario file. Its Value is relative to the working folder.
type Path struct{ Text }

func (p *Path) decode(d decoder, n *yaml.Node) error {
	if err := p.Text.decode(d, n); err != nil {
		return err
	}
	if p.Value == "" {
		return p.Place.Errorf("the path is empty")
	}
	if p.Value = filepath.FromSlash(strings.ReplaceAll(p.Value, `\`, "/")); !filepath.IsAbs(p.Value) {
		p.Value = filepath.Join(filepath.Dir(d.file), p.Value)
	}
	return nil
}

// A Resource is an object, or a List of them, written in place.
type Resource struct {
	Objects []input.Object
}

func (r *Resource) decode(d decoder, n *yaml.Node) (err error) {
	if r.Objects, err = input.ObjectsIn(d.file, n); err == nil && len(r.Objects) == 0 {
		return d.at(n).Errorf("resource holds no object")
	}
	return err
}

func (*Resource) schema() *schema {
	return &schema{Type: "object", Required: []string{"apiVersion", "kind"}}
}

// Faults is a set of faults, written as the name of a set or as a list.
type Faults struct {
	sim.Faults
}

var faultSets = []string{"default", "all", "none"}

func (f *Faults) decode(d decoder, n *yaml.Node) error {
	var names []string
	for _, item := range items(n) {
		name, err := d.choice(item, "fault", slices.Concat(faultSets, sim.FaultNames()))
		if err != nil {
			return err
		}
		names = append(names, name)
	}
	switch {
	case slices.Contains(names, "all"):
		f.Faults = sim.AllFaults()
	case !slices.Contains(names, "default"):
		f.Faults = sim.NoFaults()
	}
	f.Faults = f.With(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(faultSets, name) })...)
	return nil
}

func (*Faults) schema() *schema {
	return oneOrMany(&schema{Type: "string", Enum: slices.Concat(faultSets, sim.FaultNames())})
}
