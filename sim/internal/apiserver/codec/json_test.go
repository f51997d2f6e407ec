package codec

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
	kjson "sigs.k8s.io/json"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

// nearJSON is well-formed but for the odd token, and rich in what the quick parser leaves alone.
func nearJSON(t *rapid.T, depth int) string {
	texts := []string{`"a"`, `"b"`, `""`, `"\""`, `"\\"`, `"\/"`, `"\n"`, `"<"`, `"é"`, `"\u00e9"`, `"\ud83d\ude00"`, `"\ud83d"`, `"\x41"`, "\"\xff\"", "\"\t\"", "\"\u2028\""}
	scalars := append([]string{"0", "-0", "7", "-12", "01", "-", "1.5", "1e3", "9223372036854775808", "true", "false", "null", "nul", "", ",", "\x00"}, texts...)
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	if depth > 0 && (kind > 1 || depth > 3) {
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	}
	items := make([]string, rapid.IntRange(0, 3).Draw(t, "items"))
	for i := range items {
		if items[i] = nearJSON(t, depth+1); depth == 0 || kind == 0 {
			items[i] = rapid.SampledFrom(texts).Draw(t, "name") + ": " + items[i]
		}
	}
	if depth == 0 || kind == 0 {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, " ,\n") + "]"
}

func agreeWithLibraries(t interface{ Fatalf(string, ...any) }, data []byte) {
	var want map[string]any
	wantStrict, wantErr := kjson.UnmarshalStrict(data, &want)
	got, strict, err := UnmarshalContent(data)
	if !reflect.DeepEqual(got, want) || len(strict) != len(wantStrict) || (err == nil) != (wantErr == nil) {
		t.Fatalf("%q gives %#v, %v, %v, want %#v, %v, %v", data, got, strict, err, want, wantStrict, wantErr)
	}
	if got, want := string(MarshalContent(got)), string(MarshalJSON(got)); got != want {
		t.Fatalf("printed %s, want %s", got, want)
	}
}

func TestQuickJSONEqualsTheLibraries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			agreeWithLibraries(t, []byte(nearJSON(t, 0)))
		}
	})
}

func FuzzQuickJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2,{"b":null}],"c":"\u00e9\""}`, `{"a":1} x`, `{"a":"\`, `[]`, `null`, `{"a":` + strings.Repeat("[", 20000)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { agreeWithLibraries(t, data) })
}
