package required

import (
	"regexp"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func TestAStringFitsAPatternThatNoCommonOneDoes(t *testing.T) {
	const digest = `^sha256:[a-f0-9]{64}$`
	if got := simplestString("digest", &jsonSchema{Pattern: digest}); !regexp.MustCompile(digest).MatchString(got) {
		t.Errorf("got %q", got)
	}
	if got := simplestString("nothing", &jsonSchema{Pattern: `^a$b`}); got != Placeholder {
		t.Errorf("for a pattern that nothing fits, got %q", got)
	}
}

func TestAnEnumUnderAllOfIsMet(t *testing.T) {
	tier := &jsonSchema{Type: "string", AllOf: []jsonSchema{{Enum: []apiextensionsv1.JSON{{Raw: []byte(`"Admin"`)}}}}}
	if got := simplestValue("tier", tier); got != "Admin" {
		t.Errorf("got %v, want Admin", got)
	}
}
