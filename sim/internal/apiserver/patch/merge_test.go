package patch

import (
	"flag"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func objects(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), values(depth), 0, 2)
}

func values(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{nil, "x", int64(1)})
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, objects(depth-1).AsAny(), rapid.SliceOfN(values(depth-1), 0, 2).AsAny())
}

func TestMergeEqualsTheRealServersLibrary(t *testing.T) {
	documents := objects(3)
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			target, patch := documents.Draw(t, "target"), documents.Draw(t, "patch")
			before, sent := codec.MarshalJSON(target), codec.MarshalJSON(patch)
			patched, err := jsonpatch.MergePatch(before, sent)
			if err != nil {
				t.Fatal(err)
			}
			want, _, _ := codec.UnmarshalContent(patched)
			if got := merge(target, patch); !codec.EqualJSON(got, want) {
				t.Fatalf("%s patched with %s is %s, want %s", before, sent, codec.MarshalJSON(got), patched)
			}
			if after := codec.MarshalJSON(target); string(after) != string(before) {
				t.Fatalf("the target changed from %s to %s", before, after)
			}
		}
	})
}
