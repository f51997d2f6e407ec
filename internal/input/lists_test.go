package input_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/input"
)

func TestALongListReadsLikeAShortOne(t *testing.T) {
	texts := rapid.SampledFrom([]string{"a", "", "two\n- lines\n", "items:\n- x\n", "# no comment\n\n\n", "a && b", "---\n", "yes"})
	rapid.Check(t, func(r *rapid.T) {
		var items []any
		for i, text := range rapid.SliceOfN(texts, 1, 4).Draw(r, "texts") {
			items = append(items, map[string]any{"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": fmt.Sprint("n", i)}, "items": []any{text}, "z": text})
		}
		list := map[string]any{"apiVersion": "v1", "kind": rapid.SampledFrom([]string{"List", "Thing"}).Draw(r, "kind"), "items": items}
		data, err := json.MarshalIndent(list, "", " ")
		padding := strings.Repeat(" ", input.LongList)
		if rapid.Bool().Draw(r, "YAML") {
			data, err = yaml.Marshal(list)
			data, padding = []byte("kind: Pod\napiVersion: v1\n---\n"+string(data)), "#"+padding
		}
		short, shortErr := objectsOf(t, string(data))
		long, longErr := objectsOf(t, string(data)+padding)
		if err != nil || shortErr != nil || longErr != nil || len(long) != len(short) {
			r.Fatalf("%d and %d objects: %v, %v, %v", len(short), len(long), err, shortErr, longErr)
		}
		for i := range short {
			if !reflect.DeepEqual(short[i].Object, long[i].Object) || short[i].Line != long[i].Line {
				r.Fatalf("got %v on line %d, want %v on line %d", long[i].Object, long[i].Line, short[i].Object, short[i].Line)
			}
		}
	})
}

func TestAnErrorInALongListHasItsLine(t *testing.T) {
	const good = "  - {apiVersion: v1, kind: Pod}\n"
	for bad, want := range map[string]string{"  - {apiVersion: v1}\n": ":10003:5: the object has no kind", "  - a: b: c\n": ":10003: not valid YAML"} {
		if _, err := objectsOf(t, "kind: List\nitems:\n"+strings.Repeat(good, 10_000)+bad+good); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
