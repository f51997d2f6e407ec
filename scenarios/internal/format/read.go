package format

import (
	"bytes"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

// Read returns the scenarios of a file, or of a folder and the folders below it.
// A folder may hold other files. A path with no scenario is an error.
func Read(path string) ([]*Scenario, error) {
	if folder, err := input.IsFolder(path); err != nil {
		return nil, err
	} else if folder {
		return readFolder(path)
	}
	documents, err := input.Documents(path)
	if err != nil {
		return nil, err
	}
	scenarios, err := Decode(path, documents)
	if err == nil && len(scenarios) == 0 {
		err = input.Place{File: path}.Errorf("holds no scenario; one starts with %q and %q", "apiVersion: "+APIVersion, "kind: Scenario")
	}
	return scenarios, err
}

func readFolder(folder string) ([]*Scenario, error) {
	files, err := input.Files(folder)
	if err != nil {
		return nil, err
	}
	var all []*Scenario
	for _, file := range slices.DeleteFunc(files, holdsNoScenario) {
		documents, err := input.Documents(file)
		if err != nil {
			return nil, err
		}
		scenarios, err := Decode(file, documents)
		if err != nil {
			return nil, err
		}
		all = append(all, scenarios...)
	}
	if len(all) == 0 {
		return nil, input.Place{File: folder}.Errorf("the folder holds no scenario files: none has %q", "apiVersion: "+APIVersion)
	}
	return all, nil
}

var scenarioMark = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?reconsim|kind["']?\s*:\s*["']?Scenario\b`)

// holdsNoScenario spares a folder's other files from being parsed: they may be templates, or huge recordings.
func holdsNoScenario(file string) bool {
	r, err := input.Open(file)
	if err != nil {
		return false
	}
	defer r.Close()
	const enough = 4 << 20
	head, _ := io.ReadAll(io.LimitReader(r, enough))
	mentioned := bytes.Contains(head, []byte("reconsim")) || bytes.Contains(head, []byte("Scenario"))
	return !mentioned || !scenarioMark.Match(head)
}

// Decode returns the scenarios among the documents of a file, and among the items of its Lists.
func Decode(file string, documents []*yaml.Node) ([]*Scenario, error) {
	var scenarios []*Scenario
	for _, document := range slices.DeleteFunc(flatten(documents), isOther) {
		s := new(Scenario)
		if err := checkVersion(file, document); err != nil {
			return nil, err
		}
		if err := (decoder{file: file}).decode(document, reflect.ValueOf(s).Elem()); err != nil {
			return nil, err
		}
		if s.Metadata.Name == "" {
			s.Metadata.Name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		}
		if slices.ContainsFunc(scenarios, func(other *Scenario) bool { return other.Metadata.Name == s.Metadata.Name }) {
			return nil, s.Place.Errorf("the file has two scenarios named %q; give each its own metadata.name", s.Metadata.Name)
		}
		scenarios = append(scenarios, s)
	}
	return scenarios, nil
}

func flatten(documents []*yaml.Node) []*yaml.Node {
	var flat []*yaml.Node
	for _, document := range documents {
		if listed := input.Lookup(document, "items"); listed != nil && strings.HasSuffix(input.Text(document, "kind"), "List") {
			document = listed
		}
		flat = append(flat, items(document)...)
	}
	return flat
}

// isOther is false of a scenario with one mistake in its header, so that the mistake is reported.
func isOther(n *yaml.Node) bool {
	apiVersion, kind := input.Text(n, "apiVersion"), input.Text(n, "kind")
	group, _, _ := strings.Cut(apiVersion, "/")
	switch {
	case group == "reconsim":
		return false
	case kind == "Scenario":
		return strings.Contains(group, ".") && !strings.HasPrefix(group, "reconsim")
	}
	return true
}

// checkVersion comes first, since the fields of another version would all be unknown.
func checkVersion(file string, document *yaml.Node) error {
	if version := input.Text(document, "apiVersion"); version != "" && version != APIVersion {
		return input.At(file, input.Lookup(document, "apiVersion")).Errorf("apiVersion is %q, and this reconsim reads %q", version, APIVersion)
	}
	return nil
}
