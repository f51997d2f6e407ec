package input

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxSize is the most bytes of text that are parsed at once: a whole file, or one record of a stream.
	MaxSize = 32 << 20
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 200
	// MaxAliasSize is the most bytes that YAML aliases may add to one file. A value counts as its text plus 8.
	MaxAliasSize = 8 << 20

	valueOverhead = 8
)

// ErrLimit is wrapped by every error that reports a limit.
var ErrLimit = errors.New("over the limit")

// ErrTooLarge reports text that is longer than [MaxSize].
var ErrTooLarge = fmt.Errorf("%w of %d MiB; split it", ErrLimit, MaxSize>>20)

// ErrTooDeep reports nesting that is deeper than [MaxDepth].
var ErrTooDeep = fmt.Errorf("nesting is %w of %d levels", ErrLimit, MaxDepth)

var errAliases = fmt.Errorf("aliases expand %w of %d MiB; use fewer of them", ErrLimit, MaxAliasSize>>20)

// extent is the size of a node once its aliases are expanded.
type extent struct{ size, depth int }

// gauge measures the documents of one file without expanding them.
type gauge struct {
	file     string
	anchored map[*yaml.Node]extent // only nodes that were measured to their end
	aliased  int
}

func (g *gauge) measure(n *yaml.Node, level int) (extent, error) {
	if n.Kind == yaml.AliasNode {
		return g.measureAlias(n, level)
	}
	if level > MaxDepth {
		return extent{}, At(g.file, n).Wrap(ErrTooDeep)
	}
	total := extent{size: len(n.Value) + valueOverhead}
	for _, child := range n.Content {
		e, err := g.measure(child, level+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{size: total.size + e.size, depth: max(total.depth, e.depth+1)}
	}
	if n.Anchor != "" {
		g.anchored[n] = total
	}
	return total, nil
}

func (g *gauge) measureAlias(n *yaml.Node, level int) (extent, error) {
	e, finished := g.anchored[n.Alias]
	g.aliased += e.size
	switch {
	case !finished:
		return e, At(g.file, n).Errorf("the alias *%s is inside its own anchor", n.Value)
	case g.aliased > MaxAliasSize:
		return e, At(g.file, n).Wrap(errAliases)
	case level+e.depth > MaxDepth:
		return e, At(g.file, n).Wrap(ErrTooDeep)
	}
	return e, nil
}
