package format

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/input"
)

var updateSettings = flag.Bool("update-settings", false, "write settings.schema.json again")

func TestTheSettingsSchemaIsCurrent(t *testing.T) {
	const file = "../../scenarios/settings.schema.json"
	want, err := SettingsSchema()
	if err == nil && *updateSettings {
		err = os.WriteFile(file, want, 0o600)
	}
	if got, _ := input.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date; run `make schema` (%v)", file, err)
	}
}

func readSettingsFrom(t *testing.T, text string) (*Settings, error) {
	file := filepath.Join(t.TempDir(), "reconsim.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadSettings(file)
}

func TestTheSettingsOfTheDocsCanBeRead(t *testing.T) {
	page, _ := input.ReadFile("../../docs/main.md")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no example")
	}
	for _, example := range examples {
		if _, err := readSettingsFrom(t, string(example[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "reconsim.yaml: it must hold one document",
		"main: ./cmd":                    `reconsim.yaml:1:1: the file needs "version"; add the line "version: 1"`,
		"version: 2\nnovel: 1":           `reconsim.yaml:1:10: version is "2", and this reconsim reads 1`,
		"version: 1\nsample: a":          `reconsim.yaml:2:1: unknown field "sample"`,
		"version: 1\nfakes: [{host: a}]": "reconsim.yaml:2:9: a fake needs either answers or a handler",
		"version: 1\nfakes: [{host: a, service: b, answers: [{}]}]": `has both "host" and "service"`,
		"version: 1\nfakes: [{host: a, answers: [{status: 1000}]}]": "1000 is no HTTP status",
	} {
		if _, err := readSettingsFrom(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
