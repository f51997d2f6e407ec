package format

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

var (
	// headerMark also takes in a file whose encoding is not ours, so that it is refused.
	headerMark = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?reconsim|kind["']?\s*:\s*["']?Scenario\b|\x00`)
	stepsMark  = regexp.MustCompile(`(?s)\bsteps["']?\s*:.*\b(` + strings.Join(verbs(), "|") + `)\b`)
)

// scenarioDocuments spares a folder's other files from being parsed: they may be templates, or huge recordings.
// A broken file is an error if it has a scenario's header, or has steps and is neither a manifest nor a template.
func scenarioDocuments(file string) ([]*yaml.Node, error) {
	r, err := input.Open(file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	const enough = 4 << 20
	head, _ := io.ReadAll(io.LimitReader(r, enough))
	has := func(words ...string) bool { // far quicker than a pattern
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(head, []byte(word)) })
	}
	headed := has("reconsim", "Scenario", "\x00") && headerMark.Match(head)
	if !headed && (!has("steps") || !stepsMark.Match(head)) {
		return nil, nil
	}
	documents, err := input.Documents(file)
	if err != nil && !headed && has("apiVersion", "{{") {
		return nil, nil
	}
	return documents, err
}

// isOther is false of a scenario with mistakes in its header, or with none, so that this is reported.
func isOther(n *yaml.Node) bool {
	group, _, _ := strings.Cut(input.Text(n, "apiVersion"), "/")
	switch {
	case group == "reconsim":
		return false
	case strings.Contains(group, ".") && !strings.HasPrefix(group, "reconsim"):
		return true
	}
	return input.Text(n, "kind") != "Scenario" && !hasSteps(n) && !hasSteps(input.Lookup(n, "spec"))
}

func hasSteps(n *yaml.Node) bool {
	steps := input.Lookup(n, "steps")
	return steps != nil && slices.ContainsFunc(items(steps), isStep)
}

func isStep(n *yaml.Node) bool {
	return n.Value == "settle" || slices.ContainsFunc(verbs(), func(verb string) bool { return input.Lookup(n, verb) != nil })
}

// checkHeader comes first, since the fields of another version would all be unknown.
func checkHeader(file string, document *yaml.Node) error {
	switch version := input.Text(document, "apiVersion"); {
	case version == "" && input.Text(document, "kind") == "":
		return input.At(file, document).Errorf("the scenario has no header; start it with %q and %q", "apiVersion: "+APIVersion, "kind: Scenario")
	case version != "" && version != APIVersion:
		return input.At(file, input.Lookup(document, "apiVersion")).Errorf("apiVersion is %q, and this reconsim reads %q", version, APIVersion)
	}
	return nil
}

// checkStray refuses what a misplaced "---" has cut off a scenario: steps, or fields of its spec.
func checkStray(file string, document *yaml.Node) error {
	isField := func(f field) bool { return input.Lookup(document, f.key) != nil }
	if input.Text(document, "kind") == "" && (isStep(document) || slices.ContainsFunc(fieldsOf(specType), isField)) {
		return input.At(file, document).Errorf(`this is outside every scenario; remove the "---" before it`)
	}
	return nil
}
