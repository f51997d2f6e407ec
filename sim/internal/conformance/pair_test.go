//go:build conformance

package conformance

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// A side is one server, and what it has answered so far.
type side struct {
	server
	aliases aliases
	seen    map[string][][]byte // the objects that it returned, by kind and name
}

// An answer is a reply after masking.
type answer struct {
	Code     int
	Warnings []string
	Body     object
}

func (s *side) ask(r request) (answer, error) {
	rendered, err := r.on(s)
	if err != nil {
		return answer{}, err
	}
	got, err := s.serve(rendered)
	if err != nil {
		return answer{}, err
	}
	raw, err := got.json()
	if err != nil {
		return answer{}, err
	}
	body, err := decode(raw)
	if err != nil {
		return answer{}, err
	}
	if key := keyOf(body); got.code < 300 {
		s.seen[key] = append(s.seen[key], raw)
	}
	return answer{got.code, fieldWarnings(got), s.aliases.maskObject(body)}, nil
}

func keyOf(o object) string {
	return path.Join(at[string](o, "apiVersion"), at[string](o, "kind"), at[string](o, "metadata", "name"))
}

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A pair is a fresh simulated server, and a corner of the real one that no other pair uses:
// a namespace, and for cluster-scoped objects a label and a suffix to their names.
type pair struct {
	t               failer
	subject         *subject
	id              string
	real, simulated *side
	history         []string
	written         map[string]bool // paths of objects to clean up
	parted          bool            // a bug of the real server has left the two in different states
}

var pairs int

func newPair(t failer, s *subject) *pair {
	pairs++
	simulated := simulatedServer{apiserver.New(apiserver.Config{
		Definitions: definitions, Seed: uint64(pairs),
		Webhook: func(string) http.Handler { return http.HandlerFunc(serveReview) },
	})}
	p := &pair{
		t: t, subject: s, id: fmt.Sprintf("pair%d", pairs), written: map[string]bool{},
		real:      &side{judge, newAliases(), map[string][][]byte{}},
		simulated: &side{simulated, newAliases(), map[string][][]byte{}},
	}
	t.Cleanup(p.cleanUp)
	if !s.ClusterScoped {
		p.prepare("/api/v1/namespaces", object{"metadata": object{"name": p.id}})
	}
	if s.Resource == "pods" {
		p.prepare("/api/v1/namespaces/"+p.id+"/serviceaccounts", object{"metadata": object{"name": "default"}})
	}
	return p
}

// prepare creates an object that the test needs, on both sides.
func (p *pair) prepare(collection string, body object) {
	for _, s := range []*side{p.real, p.simulated} {
		if got, err := s.ask(post(collection, body)); err != nil || got.Code != http.StatusCreated {
			p.t.Fatalf("preparing %s: %v %v", collection, got, err)
		}
	}
}

func post(collection string, body object) request {
	return request{method: http.MethodPost, path: collection, contentType: asJSON, body: body}
}

func patch(target, patchType string, body any) request {
	return request{method: http.MethodPatch, path: target, contentType: patchType, body: body}
}

// cleanUp removes what would affect other pairs: Services with their addresses and ports, and borrowed objects.
func (p *pair) cleanUp() {
	for target := range p.written {
		_, _ = p.real.ask(patch(target, mergePatch, nested(object{"finalizers": nil}, "metadata")))
		_, _ = p.real.ask(request{method: http.MethodDelete, path: target})
	}
}

// compare sends a request to both servers, and returns the answer if they agree.
func (p *pair) compare(r request) answer {
	if p.parted = p.parted || replacesClusterIPOfExternalName(r); p.parted {
		return answer{}
	}
	compared++
	real, realErr := p.real.ask(r)
	simulated, simulatedErr := p.simulated.ask(r)
	p.history = append(p.history, fmt.Sprintf("%d <- %s", real.Code, r))
	created := real.Code == http.StatusCreated && real.Body["kind"] == p.subject.Base["kind"] && !r.query.Has("dryRun")
	target := p.target(at[string](real.Body, "metadata", "name"))
	if created && p.subject.Resource == "services" {
		p.written[target] = true
	}
	if p.parted = simulatedErr == nil && hasPanicked(realErr); p.parted {
		return real
	}
	if realErr != nil || simulatedErr != nil {
		p.differ(fmt.Sprintf("real: %v\nsimulated: %v", realErr, simulatedErr))
	}
	if p.parted = isRealBug(r, real) || storesEmptyValue(r, real, p.subject); p.parted {
		return real
	}
	if real.Code != simulated.Code {
		p.differ(fmt.Sprintf("real: %d %v\nsimulated: %d %v", real.Code, real.Body["message"], simulated.Code, simulated.Body["message"]))
	}
	excuse(r, real.Body, simulated.Body, p.subject)
	p.same(real, simulated)
	p.parted = !r.query.Has("dryRun") && hidesTrafficPolicy(real.Body)
	if created && p.subject.AfterCreate != nil {
		p.compare(patch(target, mergePatch, p.subject.AfterCreate))
	}
	return real
}

func (p *pair) same(real, simulated any) {
	var found differences
	if !cmp.Equal(real, simulated, cmp.Reporter(&found)) {
		p.differ(strings.Join(found.lines, "\n"))
	}
}

func (p *pair) differ(difference string) {
	p.t.Fatalf("the servers differ:\n%s\nafter:\n%s", difference, strings.Join(p.history, "\n"))
}

// differences is a cmp.Reporter that gives a line for each differing value.
type differences struct {
	path  cmp.Path
	lines []string
}

func (d *differences) PushStep(step cmp.PathStep) { d.path = append(d.path, step) }

func (d *differences) PopStep() { d.path = d.path[:len(d.path)-1] }

func (d *differences) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	place := d.path.String()
	for _, step := range d.path {
		switch step := step.(type) {
		case cmp.MapIndex:
			place += "." + step.Key().String()
		case cmp.SliceIndex:
			place += "[]"
		}
	}
	real, simulated := d.path.Last().Values()
	d.lines = append(d.lines, fmt.Sprintf("%s: real %v, simulated %v", place, real, simulated))
}

func (p *pair) collection() string { return p.subject.collection(p.subject.apiVersion(), p.id) }

func (p *pair) name(short string) string { return short + "-" + p.id }

func (p *pair) target(name string) string { return path.Join(p.collection(), name) }

// mine selects this pair's objects, and narrows them by further requirements.
func (p *pair) mine(requirements ...string) url.Values {
	return url.Values{"labelSelector": {strings.Join(append(requirements, "pair="+p.id), ",")}}
}

// identity is the least that a body says.
func (p *pair) identity(name string) object {
	return object{
		"apiVersion": p.subject.apiVersion(), "kind": p.subject.Base["kind"],
		"metadata": object{"name": name, "labels": object{"pair": p.id}},
	}
}

// manifest is the subject's base with a name and some edits. "$NAMESPACE" in it means the pair's.
func (p *pair) manifest(name string, edits ...object) object {
	text := string(encode(merged(merged(p.subject.Base, p.identity(name)), edits...)))
	return must(decode([]byte(strings.ReplaceAll(text, "$NAMESPACE", p.id))))
}
