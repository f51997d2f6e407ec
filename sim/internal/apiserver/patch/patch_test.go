package patch

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// The property tries the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func drawObject(t *rapid.T, depth int) []byte {
	var members []string
	for _, name := range []string{"metadata", "spec", "status"} {
		value := rapid.SampledFrom([]string{"", "", "null", "1", "1.5", `"a"`, `[{"spec":null}]`, "{}", "more", "more"}).Draw(t, name)
		if value == "more" && depth < 2 {
			value = string(drawObject(t, depth+1))
		}
		if value != "" && value != "more" {
			members = append(members, `"`+name+`":`+value)
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

func TestMergingTheNamedFieldsEqualsMergingTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parse := func(data []byte, err error) map[string]any {
			content, _, parseErr := codec.UnmarshalContent(data)
			if err != nil || parseErr != nil {
				t.Fatalf("%s: %v, %v", data, err, parseErr)
			}
			return content
		}
		before, patch := drawObject(t, 0), drawObject(t, 0)
		live, want := parse(before, nil), parse(jsonpatch.MergePatch(before, patch))
		if got, err := mergeNamed(live, parse(patch, nil), patch); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s with %s gives %v, %v, want %v", before, patch, got, err, want)
		}
		if !reflect.DeepEqual(live, parse(before, nil)) {
			t.Fatalf("%s has become %v", before, live)
		}
	})
}
