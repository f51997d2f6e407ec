package input_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/input"
)

const (
	cleanYAML = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    grüß\n    😀\n"
	cleanJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "gr\u00fcß\n\ud83d\ude00\n"}}`
)

// TestMain makes the properties the same at every run, unless -rapid.seed is given.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func objectsOf(t *testing.T, text string) ([]input.Object, error) {
	t.Helper()
	return input.Objects(filepath.Join(write(t, map[string]string{"f.yaml": text}), "f.yaml"))
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestSavedFormsReadLikeCleanOnes(t *testing.T) {
	want := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}, "data": map[string]any{"text": "grüß\n😀\n"}}
	crlf := strings.ReplaceAll(cleanYAML, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":                    cleanYAML,
		"byte order mark":          "\uFEFF" + cleanYAML,
		"joined files with marks":  "\uFEFF# first\n---\n\uFEFF" + cleanYAML,
		"CRLF":                     crlf,
		"CR":                       strings.ReplaceAll(cleanYAML, "\n", "\r"),
		"PowerShell's redirect":    utf16(crlf, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 big-endian":        utf16(cleanYAML, unicode.BigEndian, unicode.UseBOM),
		"gzip of UTF-16":           zipped(utf16(cleanJSON, unicode.LittleEndian, unicode.UseBOM)),
		"gzip":                     zipped(cleanYAML),
		"comments, empty parts":    "# one\n---\n---\n# two\n---\n" + cleanYAML + "...\n---\nnull\n",
		"anchors":                  "<<: [&a {apiVersion: v1, kind: Pod}, {apiVersion: v2}, *a]\n" + strings.TrimPrefix(cleanYAML, "apiVersion: v1\n"),
		"JSON":                     cleanJSON,
		"JSON with tabs":           strings.ReplaceAll(cleanJSON, ", ", ",\n\t"),
		"JSON array":               "[" + cleanJSON + "]",
		"flow YAML":                `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {text: "grüß\n😀\n"},} # end`,
		"List":                     `{"apiVersion": "v1", "kind": "List", "items": [` + cleanJSON + `]}`,
		"a server's list":          `{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "a"}, "data": {"text": "grüß\n😀\n"}}]}`,
		"an empty List, then more": `{"apiVersion": "v1", "kind": "List", "items": null}` + "\n" + cleanJSON,
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := objectsOf(t, text)
			if err != nil || len(objects) != 1 {
				t.Fatalf("got %d objects and %v", len(objects), err)
			}
			if diff := cmp.Diff(want, objects[0].Object); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAListMayBeUsedTwice(t *testing.T) {
	if objects, err := objectsOf(t, "- &a [{apiVersion: v1, kind: Pod}]\n- *a\n---\n*a\n"); len(objects) != 3 {
		t.Errorf("got %d objects and %v", len(objects), err)
	}
}

func TestScalarsMeanWhatTheyMeanToKubectl(t *testing.T) {
	for _, text := range []string{"yes", "'yes'", "Off", "!!str no", "0644", "0x1F", "1_000", "3.0", "1.5", "1e3", "2026-01-02", "2026-01-02T03:04:05Z", "~", "1.2.3", "!!binary aGk="} {
		documents, err := input.Parse(input.Place{Line: 1}, []byte("v: "+text))
		if err != nil {
			t.Fatal(err)
		}
		value, err := input.Value("", documents[0])
		got, _ := json.Marshal(value)
		if want, _ := kubeyaml.YAMLToJSON([]byte("v: " + text)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestBadFilesNameThePlaceAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "f.yaml: holds no Kubernetes objects",
		"a: 1\n\tb: 2\n":            "indent with spaces",
		"\n\nkind: Pod\n":           "f.yaml:3:1: the Pod needs an apiVersion",
		"apiVersion: v1\n":          "f.yaml:1:1: the object has no kind",
		"just words":                "f.yaml:1:1: expected a Kubernetes object",
		"a: b\nc: gr\xfc\xdf\n":     "f.yaml:2:6: the byte 0xfc is not UTF-8",
		"{\"a\": 1,\n \"b\": [1, 2": "f.yaml:2:12: not valid JSON: the text ends inside a value",
		"kind: {{ .Kind }}\n":       "render it first",
		"a: &a [*a]\n":              "f.yaml:1:8: the alias *a is inside its own anchor",
		"```yaml\na: b\n```\n":      "remove the Markdown fence",
		"a:\u00a0b\nc: d\n":         "replace the no-break space",
		utf16(cleanJSON, unicode.LittleEndian, unicode.IgnoreBOM): "f.yaml:1:2: the byte 0x0 is not UTF-8; save the file as UTF-8",
		"\uFEFFa: \xfc":              "f.yaml:1:4: the byte 0xfc is not UTF-8",
		"a: b\npassword: *hunter2\n": "f.yaml:2:11: not valid YAML: the alias has no anchor before it; if",
		"password: !!int hunter2\n":  "f.yaml:1:11: the value does not fit its tag !!int",
		"a: .inf\n":                  "f.yaml:1:4: JSON has no number +Inf",
		"{apiVersion: v1, kind: Pod, metadata: {name: 7}}": "metadata.name of the Pod is read as 7, which is not text; quote it",
	} {
		if _, err := objectsOf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x]\n"
	for i := 1; i < 70; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestLimits(t *testing.T) {
	deep := strings.Repeat("[", input.MaxDepth-10) + strings.Repeat("]", input.MaxDepth-10)
	for name, text := range map[string]string{
		"size":                   zipped(strings.Repeat(" ", input.MaxSize+1)),
		"JSON depth":             strings.Repeat("[", 1_000_000),
		"YAML depth":             "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"YAML depth, far past":   "a: " + strings.Repeat("[", 20_000),
		"depth through aliases":  "a: &a " + deep + "\nb: " + strings.Replace(deep, "[]", "[*a]", 1),
		"values in a JSON list":  "[" + strings.Repeat("1,", 400_000) + "1]",
		"values in a flow map":   "--- !!map {" + strings.Repeat("a: 1,", 400_000) + "}",
		"values in a block list": "a: it's\nb:\n" + strings.Repeat("-\n", 400_000),
		"values after text":      "- a: |\n    'x\n  b: [" + strings.Repeat("[],", 500_000) + "]",
		"values in one object":   cleanYAML + "x:\n" + strings.Repeat("- {name: sparse, value: enough}\n", 50_000),
		"values in many objects": strings.Repeat("- {metadata: ["+strings.Repeat("1,", 1000)+"]}\n", 400),
		"one long value":         cleanYAML + "x: " + strings.Repeat("x", input.MaxValueSize+1),
		"alias count":            aliasBomb(),
		"alias text":             "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 200) + "]",
	} {
		if _, err := objectsOf(t, text); !errors.Is(err, input.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	table := "[" + strings.Repeat("1,", 400_000)
	text := fmt.Sprintf("%sx: %s\nplain: a\n  %s\nblock: |\n  a\n\n  %[3]s\nquoted: \"\\\"%[3]s\" # %[3]s\n", cleanYAML, deep, table)
	if _, err := objectsOf(t, text); err != nil {
		t.Errorf("within the limits: %v", err)
	}
	for _, item := range []string{"---\n" + cleanYAML, cleanJSON, `{"objectRef": {"resource": "pods"}, "verb": "get", "stage": "ResponseComplete"}`} {
		if err := input.CheckValues(input.Place{}, []byte(strings.Repeat(item, 40_000))); err != nil {
			t.Errorf("many of %s: %v", item, err)
		}
	}
}

func TestFolders(t *testing.T) {
	named := func(name string) string { return strings.Replace(cleanYAML, "name: a", "name: "+name, 1) }
	files := map[string]string{
		"b.yml": named("b"), "bases/c.YAML": "# c\n" + named("c"), "a.json": cleanJSON,
		"kustomization.yaml": "resources: [b.yml]", "patches/p.yaml": named("p"), ".hidden.yaml": named("h"), "README.md": "{",
		"Chart.yaml": "apiVersion: v2\nname: chart", "values.yaml": "a: {{ b", "empty.yaml": "",
	}
	objects, err := input.Objects(write(t, files))
	var got []string
	for _, object := range objects {
		got = append(got, fmt.Sprintf("%s %s:%d", object.GetName(), filepath.Base(object.File), object.Line))
	}
	if want := []string{"a a.json:1", "b b.yml:1", "c c.YAML:2"}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}

	for _, text := range []string{cleanYAML + "x: [", strings.TrimPrefix(cleanYAML, "apiVersion: v1\n"), utf16(cleanYAML, unicode.BigEndian, unicode.IgnoreBOM)} {
		files["broken.yaml"] = text
		if _, err := input.Objects(write(t, files)); err == nil || !strings.Contains(err.Error(), "broken.yaml") {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if objects, err := input.Objects(write(t, map[string]string{"any.yaml": "{apiVersion: v1, kind: Pod, status: {phase: Failed}}"})); len(objects) != 1 {
		t.Errorf("an object with no name: got %v, %v", objects, err)
	}
	if _, err := input.Objects(t.TempDir()); err == nil {
		t.Error("an empty folder gave no error")
	}
}

func TestAKeyThatIsGivenTwiceIsKnown(t *testing.T) {
	for rest, line := range map[string]int{"  text: other\n": 6, "kind: ConfigMap\n": 0, "x: {<<: {a: 1}, a: 2}\n": 0} {
		objects, err := objectsOf(t, cleanYAML+rest)
		if err != nil {
			t.Fatal(err)
		}
		if got := objects[0].Shadowed; (got == nil) != (line == 0) || got != nil && got.Line != line {
			t.Errorf("%q: got %v, want line %d", rest, got, line)
		}
	}
}

func anyValue(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		below := anyValue(depth - 1)
		choices = append(choices, rapid.SliceOfN(below, 1, 3).AsAny(), rapid.MapOfN(rapid.String(), below, 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestJSONSurvivesTheTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]any{"v": anyValue(3).Draw(t, "value")}
		text, _ := json.MarshalIndent(want, "", "\t")
		documents, err := input.Parse(input.Place{Line: 1}, text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := input.Value("", documents[0]); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

// FuzzObjects requires that any text gives objects that can be copied and sent, or an error that names the file.
func FuzzObjects(f *testing.F) {
	for _, seed := range []string{cleanYAML, cleanJSON, aliasBomb(), "kind: List\nitems: [{<<: {kind: A, apiVersion: v1}}]", "[[],{}]",
		"kind: List\nitems:\n- kind: A\n  apiVersion: v1\n  text: |\n    - a\n# b\n- {kind: B, apiVersion: v1}\nmetadata: {}\n",
		`{"kind": "List", "items": [{"kind": "A", "apiVersion": "v1"}, null]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var objects []input.Object
		input.CountValues(text)
		documents, err := input.Parse(input.Place{File: "fuzzed", Line: 1}, input.Normalize(text))
		if err == nil {
			objects, err = input.ObjectsIn("fuzzed", documents...)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "fuzzed") {
			t.Errorf("the error names no file: %v", err)
		}
		long, longErr := input.ObjectsAsIfLong("fuzzed", input.Normalize(text))
		if same := func(a, b input.Object) bool { return reflect.DeepEqual(a.Object, b.Object) }; err == nil && (longErr != nil || !slices.EqualFunc(long, objects, same)) {
			t.Errorf("read as a long text, it gives %v, %v; want %v", long, longErr, objects)
		}
		for _, object := range objects {
			if _, err := object.DeepCopy().MarshalJSON(); err != nil {
				t.Error(err)
			}
		}
	})
}
