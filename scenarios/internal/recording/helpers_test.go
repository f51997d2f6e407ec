package recording

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// TestMain makes the properties the same at every run, unless -rapid.seed is given.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/recordings/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// readText reads a recording for a cluster that serves Widgets.
func readText(text string, options Options) (*Recording, error) {
	crd := new(unstructured.Unstructured)
	_ = crd.UnmarshalJSON([]byte(records(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com,
		names: {kind: Widget, plural: widgets}, versions: [{name: v1, storage: true, subresources: {scale: {specReplicasPath: .spec.size}}}]}}`)))
	options.Catalog, options.Existing = catalog.New(), map[Key]bool{}
	options.Catalog.Learn(crd)
	return read("rec", func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }, options)
}

// records turns flow YAML, which is easier on the eye, into lines of JSON.
func records(flow ...string) string {
	var lines strings.Builder
	for _, record := range flow {
		line, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(record, "\t", " ")))
		if err != nil {
			panic(fmt.Sprintf("%s: %v", record, err))
		}
		lines.WriteString(string(line) + "\n")
	}
	return lines.String()
}

// summary gives a line for each change and each warning.
func summary(r *Recording) []string {
	var lines []string
	for _, c := range r.Changes {
		line := fmt.Sprintf("%s %s %s %s", c.Verb, c.Object.Kind, path.Join(c.Object.GetNamespace(), c.Object.GetName()), c.Propagation)
		if c.After > 0 {
			line = fmt.Sprintf("+%s %s", c.After.Round(1e8), line)
		}
		if patch, _ := json.Marshal(c.Patch); c.Patch != nil && len(patch) < 100 {
			line += string(patch)
		}
		for _, owner := range c.Object.GetOwnerReferences() {
			line += " owner " + owner.Name + string(owner.UID)
		}
		if c.IfExists {
			line += " if it exists"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return append(lines, r.Warnings...)
}

func expectChanges(t *testing.T, text string, options Options, want ...string) *Recording {
	t.Helper()
	r, err := readText(text, options)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, summary(r)); diff != "" {
		t.Error(diff)
	}
	return r
}

func expectError(t *testing.T, text, want string) {
	t.Helper()
	if _, err := readText(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
