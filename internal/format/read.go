package format

import (
	"path/filepath"
	"reflect"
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
		err = input.Place{File: path}.Errorf("holds no scenario; one starts with %q and %q. To repeat a finding, name a file from a report's replays folder", "apiVersion: "+APIVersion, "kind: Scenario")
	}
	return scenarios, err
}

func readFolder(folder string) ([]*Scenario, error) {
	files, err := input.Files(folder)
	if err != nil {
		return nil, err
	}
	var all []*Scenario
	for _, file := range files {
		documents, err := scenarioDocuments(file)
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
		return nil, input.Place{File: folder}.Errorf("the folder holds no scenario files: none has %q. To repeat a finding, name its replay file", "apiVersion: "+APIVersion)
	}
	return all, nil
}

// Decode returns the scenarios among the documents of a file, and among the items of its Lists.
func Decode(file string, documents []*yaml.Node) ([]*Scenario, error) {
	var scenarios []*Scenario
	for _, document := range flatten(documents) {
		if isOther(document) {
			if err := checkStray(file, document); err != nil && len(scenarios) > 0 {
				return nil, err
			}
			continue
		}
		s := &Scenario{Document: document}
		if err := checkHeader(file, document); err != nil {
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
