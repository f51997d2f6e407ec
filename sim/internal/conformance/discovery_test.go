//go:build conformance

package conformance

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// unserved are the subresources that need a kubelet, a network or a token signer.
var unserved = []string{"attach", "exec", "log", "portforward", "proxy", "token"}

func TestDiscovery(t *testing.T) {
	p := newPair(t, subjectNamed("region"))
	real, simulated := groupVersions(p.real), groupVersions(p.simulated)
	p.same(real, simulated)
	for _, path := range real {
		t.Run(strings.TrimPrefix(path, "/"), func(t *testing.T) {
			p.t = t
			p.same(resources(p.real, path), resources(p.simulated, path))
		})
	}
}

func groupVersions(s *side) []string {
	paths := []string{"/api/v1"}
	for _, group := range at[[]any](must(s.ask(get("/apis"))).Body, "groups") {
		for _, version := range at[[]any](group, "versions") {
			paths = append(paths, "/apis/"+at[string](version, "groupVersion"))
		}
	}
	slices.Sort(paths)
	return paths
}

func resources(s *side, path string) object {
	byName := object{}
	for _, resource := range at[[]any](must(s.ask(get(path))).Body, "resources") {
		name := at[string](resource, "name")
		if _, subresource, _ := strings.Cut(name, "/"); slices.Contains(unserved, subresource) {
			continue
		}
		delete(resource.(object), "storageVersionHash") // describes etcd's contents
		slices.SortFunc(at[[]any](resource, "verbs"), func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		byName[name] = resource
	}
	return byName
}

func get(path string) request { return request{method: http.MethodGet, path: path} }
