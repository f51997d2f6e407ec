package reference

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"{tls: {caConfigMapName: a, mode: b}, secret: c}":          "[c a]",
		"{env: [{name: A, secretKeyRef: {name: b, key: c}}]}":      "[b]",
		"{imagePullSecrets: [{name: a}], secretName: '', name: b}": "[a]",
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil || fmt.Sprint(Names(value)) != want {
			t.Errorf("%s: got %v, %v", text, Names(value), err)
		}
	}
}

func TestMissingIn(t *testing.T) {
	for message, want := range map[string]string{
		`Deployment.apps "a" not found`:                               "[{Deployment.apps a}]",
		`error="namespaces \"a\" not found, and Pod \"b\" not found"`: "[{namespaces a} {Pod b}]",
		`the page was not found`:                                      "[]",
	} {
		if got := fmt.Sprint(MissingIn(message)); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}
