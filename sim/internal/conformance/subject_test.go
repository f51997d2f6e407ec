//go:build conformance

package conformance

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// A subject is a kind, and the things that the tests do to it. Every edit is a JSON merge patch.
type subject struct {
	Resource      string `json:"resource"`
	ClusterScoped bool   `json:"clusterScoped"`
	// Base is a valid object with no name.
	Base  object   `json:"base"`
	Edits []object `json:"edits"`
	// PodSpec is where the kind has one. It then gets the edits of testdata/shared.yaml for it.
	PodSpec []string `json:"podSpec"`
	// Subresources are those that take edits, and Actions those that take a POST of one of the bodies.
	Subresources map[string][]object `json:"subresources"`
	Actions      map[string][]object `json:"actions"`
	// OtherVersions serve the same fields as the base's apiVersion.
	OtherVersions  []string `json:"otherVersions"`
	FieldSelectors []string `json:"fieldSelectors"`
	// Probed is an edit that gives lists a valid first item, for TestEveryField to change.
	Probed object `json:"probed"`
	// AfterCreate is an edit that follows every create. The file says why.
	AfterCreate object `json:"afterCreate"`

	podEdits []object
}

// sharedEdits apply to many subjects.
type sharedEdits struct {
	Metadata  []object `json:"metadata"`
	Scale     []object `json:"scale"`
	PodSpec   []object `json:"podSpec"`
	Container []object `json:"container"`
}

var shared = readYAML[sharedEdits]("testdata/shared.yaml")

func readYAML[T any](file string) *T {
	value := new(T)
	return must(value, yaml.UnmarshalStrict(must(os.ReadFile(file)), value))
}

// eachSubject runs a subtest for each file in testdata/subjects.
func eachSubject(t *testing.T, test func(t *testing.T, s *subject)) {
	files := must(filepath.Glob("testdata/subjects/*.yaml"))
	if len(files) == 0 {
		t.Fatal("testdata/subjects is empty")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) { test(t, subjectNamed(name)) })
	}
}

func subjectNamed(name string) *subject {
	s := readYAML[subject](filepath.Join("testdata", "subjects", name+".yaml"))
	if _, ok := s.Subresources["scale"]; ok {
		s.Subresources["scale"] = shared.Scale
	}
	if s.Probed == nil {
		s.Probed = object{}
	}
	if s.PodSpec == nil {
		return s
	}
	specs := slices.Clone(shared.PodSpec)
	for _, edit := range shared.Container {
		specs = append(specs, object{"containers": []any{merged(object{"name": "app", "image": "app:1"}, edit)}})
	}
	for _, spec := range specs {
		s.podEdits = append(s.podEdits, nested(spec, s.PodSpec...))
	}
	return s
}

func (s *subject) apiVersion() string { return at[string](s.Base, "apiVersion") }

func (s *subject) builtIn() bool {
	return scheme.Scheme.Recognizes(schema.FromAPIVersionAndKind(s.apiVersion(), at[string](s.Base, "kind")))
}

func (s *subject) collection(apiVersion, namespace string) string {
	prefix := "/apis/" + apiVersion
	if apiVersion == "v1" {
		prefix = "/api/v1"
	}
	if s.ClusterScoped {
		return path.Join(prefix, s.Resource)
	}
	return path.Join(prefix, "namespaces", namespace, s.Resource)
}
