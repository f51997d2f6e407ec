package apiserver

import (
	"flag"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func TestPlainKeysAreTheValidOnes(t *testing.T) {
	keys := rapid.StringMatching(`([aZ0_.-]{0,4}|a{60,64})(/([aZ0é_./-]{0,3}|a{62,64}))?`)
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			key := keys.Draw(t, "key")
			if errs := validation.IsQualifiedName(key); plainKey(key) && len(errs) > 0 {
				t.Fatalf("%q is taken for plain, but: %v", key, errs)
			}
			if errs := validation.IsValidLabelValue(key); key != "" && plainWord(key) != (len(errs) == 0) {
				t.Fatalf("plainWord(%q) = %v, but the library says %v", key, plainWord(key), errs)
			}
		}
	})
}
