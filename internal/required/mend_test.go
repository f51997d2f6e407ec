package required

import (
	"errors"
	"fmt"
	"testing"
)

func TestMendAddsOnlyAFieldThatEndsTheComplaint(t *testing.T) {
	text := jsonSchema{Type: "string"}
	schema := &jsonSchema{Properties: map[string]jsonSchema{"spec": {Properties: map[string]jsonSchema{"comment": text, "url": text, "zone": text}}}}
	spec := map[string]any{}
	Mend(map[string]any{"spec": spec}, schema, func() error {
		if spec["url"] == nil {
			return errors.New("spec: a url must be set")
		}
		return nil
	})
	if got := fmt.Sprint(spec); got != "map[url:https://example.com]" {
		t.Errorf("got %s, want only a url", got)
	}
}
