package required

import (
	"regexp"
	"testing"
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
