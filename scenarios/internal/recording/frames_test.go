package recording

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

var configMapChanges = []string{
	"apply Namespace edge",
	"apply ConfigMap edge/settings",
	`patch ConfigMap edge/settings {"data":{"tier":"paid"}}`,
	"apply ConfigMap edge/flags",
	"delete ConfigMap edge/flags Background",
	`patch ConfigMap edge/settings {"data":{"greeting":null}}`,
}

func eachLine(text string, convert func([]byte) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(convert([]byte(line)))
	}
	return out.String()
}

func asYAML(line []byte) string {
	text, _ := yaml.JSONToYAML(line)
	return "---\n" + string(text)
}

func indented(line []byte) string {
	var out bytes.Buffer
	_ = json.Indent(&out, line, "", "    ")
	return out.String()
}

func TestEveryLayoutReadsTheSame(t *testing.T) {
	lines := sample(t, "configmaps.watch.jsonl")
	for name, text := range map[string]string{
		"lines":         lines,
		"CRLF":          strings.ReplaceAll(lines, "\n", "\r\n"),
		"one line":      strings.ReplaceAll(lines, "\n", ""),
		"comments":      "# taken on Friday\n\n" + strings.ReplaceAll(lines, "\n", "\n\uFEFF# next\n"),
		"indented":      eachLine(lines, indented),
		"array":         "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",\n") + "]",
		"YAML":          eachLine(lines, asYAML),
		"YAML and CRLF": strings.ReplaceAll("# taken on Friday\n"+eachLine(lines, asYAML)+"---\n", "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) { expectChanges(t, text, Options{}, configMapChanges...) })
	}
}

func TestACutAnywhereKeepsTheRecordsBeforeIt(t *testing.T) {
	lines := sample(t, "configmaps.watch.jsonl")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{lines, eachLine(lines, indented), eachLine(lines, asYAML)}).Draw(t, "layout")
		cut := rapid.IntRange(len(text)/2, len(text)).Draw(t, "cut")
		r, err := readText(text[:cut]+rapid.SampledFrom([]string{"", "^C"}).Draw(t, "echo"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(&Recording{Changes: r.Changes}); !strings.HasPrefix(strings.Join(configMapChanges, "\n"), strings.Join(got, "\n")) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestACutIsAWarning(t *testing.T) {
	lines := sample(t, "configmaps.watch.jsonl")
	expectChanges(t, lines[:len(lines)-20], Options{}, append(configMapChanges, "rec:7: the last record is cut off, and is left out")...)
}

func TestBadRecordingsNameTheirLine(t *testing.T) {
	lines := sample(t, "configmaps.watch.jsonl")
	for text, want := range map[string]string{
		"":                                             "rec: nothing to replay",
		"// saved by hand\n" + lines:                   "rec:1: expected a record; start a comment with #",
		lines[:50]:                                     "rec:1: the last record is cut off",
		lines + lines[:50] + "\n" + lines:              "rec:8: the record never ends",
		lines + "Warning: deprecated\n" + lines:        "rec:8: expected a JSON object",
		lines + `{"a" 1}` + "\n":                       "rec:8: not valid JSON",
		lines + `{"msg": "hello"}`:                     "rec:8: expected a watch event",
		"NAME   READY\nweb    1/1\n":                   "rec:1: expected a watch event",
		lines + "{\"a\": \"\xfc\"}":                    "rec:8: the byte 0xfc is not UTF-8",
		`{"a":` + strings.Repeat("[", 1_000_000):       "rec:1: nesting is over the limit",
		`{"a":"` + strings.Repeat("x", 33<<20):         "rec:1: one record is over the limit",
		`{"a":[` + strings.Repeat("1,", 1<<19) + "1]}": "rec:1:500002: the number of values in one object is over the limit",
		`{"type": "ADD", "object": {}}`:                `not "ADD"`,
		`{"kind": "Table", "apiVersion": "v1"}`:        "record with -o json",
		`{"kind": "Secret", "apiVersion": "v1"}`:       "the Secret has no metadata.name",
	} {
		expectError(t, text, want)
	}
}

// FuzzRead requires that any text gives changes that can be sent, or an error that names the file.
func FuzzRead(f *testing.F) {
	watch := sample(f, "configmaps.watch.jsonl")
	inYear := func(year, log string) string {
		return strings.ReplaceAll(log, `"verb"`, `"stageTimestamp":"`+year+`-01-01T00:00:00Z","verb"`)
	}
	for _, seed := range []string{watch, eachLine(watch, asYAML), operatorAudit, requestLevelAudit, operatorWatch, clusterAudit, inYear("2026", clusterAudit) + inYear("2025", operatorAudit)} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, guess bool) {
		var options Options
		if guess {
			options.Operators = []string{"widget"}
		}
		r, err := readText(text, options)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "rec") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, change := range r.Changes {
			if _, err := json.Marshal([]any{change.Whole().DeepCopy(), change.Patch}); err != nil || change.After < 0 {
				t.Errorf("%+v: %v", change, err)
			}
		}
	})
}

func TestTextAroundJSONRecordsIsNamedAsSuch(t *testing.T) {
	lines := sample(t, "configmaps.watch.jsonl")
	for _, text := range []string{"Warning: it is deprecated\n" + lines, eachLine(lines, func(line []byte) string { return "10:00:00 " + string(line) })} {
		expectError(t, text, ":1: expected a JSON object; remove what is not part of the recording")
	}
}
