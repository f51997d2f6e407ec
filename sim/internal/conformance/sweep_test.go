//go:build conformance

package conformance

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"testing"
)

var oddFinalizer = parse(`metadata: {finalizers: [unqualified]}`)

var kindDependentMetadata = []object{
	oddFinalizer,
	parse(`metadata: {name: "Odd:name"}`),
	parse(`metadata: {name: 1.dotted}`),
}

// TestEveryEdit leaves nothing in testdata to chance: each edit is tried in a create and in a patch.
func TestEveryEdit(t *testing.T) {
	eachSubject(t, func(t *testing.T, s *subject) {
		edits := slices.Concat(s.Edits, kindDependentMetadata)
		// The rules for a Pod spec are the same in every template.
		if slices.Contains([]string{"pods", "deployments"}, s.Resource) {
			edits = slices.Concat(edits, s.podEdits)
		}
		if slices.Contains([]string{"configmaps", "gadgets"}, s.Resource) {
			edits = slices.Concat(edits, shared.Metadata)
		}
		for i, edit := range edits {
			t.Run(strconv.Itoa(i), func(t *testing.T) { tryEdit(newPair(t, s), edit) })
		}
		for subresource, edits := range s.Subresources {
			if subresource != "scale" { // The simulator does not validate a Scale's metadata, which is never stored.
				edits = append(slices.Clip(edits), oddFinalizer)
			}
			t.Run(subresource, func(t *testing.T) { trySubresource(newPair(t, s), subresource, edits) })
		}
	})
}

func tryEdit(p *pair, edit object) {
	create := post(p.collection(), p.manifest(p.name("a"), edit))
	create.query = url.Values{"dryRun": {"All"}}
	p.compare(create)
	p.compare(post(p.collection(), p.manifest(p.name("b"))))
	p.compare(patch(p.target(p.name("b")), mergePatch, edit))
}

func trySubresource(p *pair, subresource string, edits []object) {
	p.compare(post(p.collection(), p.manifest(p.name("a"))))
	for _, edit := range edits {
		p.compare(patch(path.Join(p.target(p.name("a")), subresource), mergePatch, edit))
		p.compare(request{method: http.MethodGet, path: p.target(p.name("a")), accept: asTable})
	}
}
