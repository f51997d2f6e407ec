package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Documents returns the root of each document of a file that is not empty.
func Documents(path string) ([]*yaml.Node, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(Place{File: path, Line: 1}, text)
}

// Parse is [Documents] for text that begins on the line of start. The nodes are within the limits,
// so they can be walked, aliases included, without further care.
func Parse(start Place, text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	if err := eachDocument(start, text, appendTo(&documents)); err != nil {
		return nil, err
	}
	return documents, nil
}

func appendTo[T any](list *[]T) func(T) error {
	return func(one T) error {
		*list = append(*list, one)
		return nil
	}
}

// eachDocument is [Parse] for a caller that need not hold all the nodes at once.
func eachDocument(start Place, text []byte, visit func(*yaml.Node) error) error {
	start.Column = 1
	if err := CheckValues(start, text); err != nil {
		return err
	}
	if !looksLikeJSON(text) {
		return eachYAML(start, text, visit)
	}
	documents, err := parseBracketed(start, text)
	if err != nil {
		return err
	}
	return consume(documents, visit)
}

// consume lets go of each node once it has been visited.
func consume(nodes []*yaml.Node, visit func(*yaml.Node) error) (err error) {
	for i := 0; i < len(nodes) && err == nil; i++ {
		err, nodes[i] = visit(nodes[i]), nil
	}
	return err
}

func looksLikeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// parseBracketed reads JSON, or YAML's flow style, which starts as JSON does and allows comments and trailing commas.
func parseBracketed(start Place, text []byte) ([]*yaml.Node, error) {
	documents, jsonErr := parseJSON(start, text, false)
	if jsonErr == nil || errors.Is(jsonErr, ErrLimit) {
		return documents, jsonErr
	}
	if err := eachYAML(start, text, appendTo(&documents)); err == nil || errors.Is(err, ErrLimit) {
		return documents, err
	}
	return nil, jsonErr
}

func eachYAML(start Place, text []byte, visit func(*yaml.Node) error) error {
	limits := gauge{file: start.File, anchored: map[*yaml.Node]extent{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var lines []string
	if bytes.Contains(text, []byte(": ! ")) {
		lines = strings.Split(string(text), "\n")
	}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return yamlError(start, text, err)
		}
		root := document.Content[0]
		keepBareTags(root, lines)
		shiftLines(root, start.Line-1)
		_, err := limits.measure(root, 0)
		if err == nil && !IsNull(root) {
			err = visit(root)
		}
		if err != nil {
			return err
		}
	}
}

// keepBareTags gives the tag "!" to each value that starts with it, of which the library leaves no trace.
func keepBareTags(n *yaml.Node, lines []string) {
	if n.Line > len(lines) {
		return
	}
	if line := []rune(lines[n.Line-1]); n.Kind == yaml.ScalarNode && n.Style == 0 && n.Column <= len(line) && line[n.Column-1] == '!' {
		n.Tag = "!"
	}
	for _, child := range n.Content {
		keepBareTags(child, lines)
	}
}

func shiftLines(n *yaml.Node, by int) {
	if by == 0 {
		return
	}
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}

var (
	yamlMessage   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// slips are the usual causes of broken YAML, none of which the parser names.
var slips = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)(^ *|:)\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile(`(?m)^\s*//`), "start a comment with #, not //"},
	{regexp.MustCompile(`\{\{`), "if this is a template, render it first"},
}

// advise adds to the error of a text that could not be read what is likely to mend it.
func advise(text []byte, err error) error {
	for _, slip := range slips {
		if slip.pattern.Match(text) {
			return fmt.Errorf("%w; %s", err, slip.fix)
		}
	}
	return err
}

func yamlError(start Place, text []byte, err error) error {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	place, problem := Place{File: start.File}, parts[2]
	if line, err := strconv.Atoi(parts[1]); err == nil {
		place.Line = start.Line + line - 1
	} else if start.Line > 1 {
		place.Line = start.Line // The parser names no line for its first.
	}
	if strings.Contains(problem, "exceeded max depth") {
		return place.Wrap(ErrTooDeep)
	}
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil { // The name may be a password.
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		return start.after(before).Errorf("not valid YAML: the alias has no anchor before it; if this is text that starts with *, quote it")
	}
	return advise(text, place.Errorf("not valid YAML: %s", problem))
}
