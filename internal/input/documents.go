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
	start.Column = 1
	if !looksLikeJSON(text) {
		return parseYAML(start, text)
	}
	documents, jsonErr := parseJSON(start, text)
	if jsonErr == nil || errors.Is(jsonErr, ErrLimit) {
		return documents, jsonErr
	}
	// YAML's flow style starts as JSON does, and allows comments and trailing commas.
	if documents, err := parseYAML(start, text); err == nil || errors.Is(err, ErrLimit) {
		return documents, err
	}
	return nil, jsonErr
}

func looksLikeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

func parseYAML(start Place, text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	limits := gauge{file: start.File, anchored: map[*yaml.Node]extent{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, yamlError(start, text, err)
		}
		root := document.Content[0]
		shiftLines(root, start.Line-1)
		if _, err := limits.measure(root, 0); err != nil {
			return nil, err
		}
		if !IsNull(root) {
			documents = append(documents, root)
		}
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

var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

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
	}
	if strings.Contains(problem, "exceeded max depth") {
		return place.Wrap(ErrTooDeep)
	}
	return advise(text, place.Errorf("not valid YAML: %s", problem))
}
