package plain_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/plain"
)

func TestAnErrorIsShortAndSafeAndKeepsItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\u202eb\nc":                          "a\\x1b[2J\\u202eb\nc: EOF",
		"f.yaml: " + strings.Repeat("ü", 1<<12) + "!": "üü!: EOF",
		strings.Repeat("line\n", 1<<12):               "more bytes)",
	} {
		err := plain.Error(fmt.Errorf("%s: %w", text, io.EOF))
		if got := err.Error(); len(got) > 3000 || !strings.HasSuffix(got, want) || got[0] != text[0] || !errors.Is(err, io.EOF) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}
