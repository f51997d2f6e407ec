//go:build conformance

package conformance

import (
	"maps"
	"net/http"
	"net/url"
)

// A watchPair is the same watch on both sides.
type watchPair struct {
	query           url.Values
	real, simulated stream
}

// watch opens a watch on both sides, from each one's current version.
func (p *pair) watch(query url.Values) watchPair {
	return p.open(p.fromNow(p.real, query), p.fromNow(p.simulated, query))
}

func (p *pair) fromNow(s *side, query url.Values) request {
	r := request{method: http.MethodGet, path: p.collection(), query: maps.Clone(query)}
	list := must(decode(must(s.serve(must(r.on(s)))).body))
	r.query.Set("watch", "true")
	r.query.Set("resourceVersion", at[string](list, "metadata", "resourceVersion"))
	return r
}

func (p *pair) open(real, simulated request) watchPair {
	return watchPair{real.query, p.openOn(p.real, real), p.openOn(p.simulated, simulated)}
}

func (p *pair) openOn(s *side, r request) stream {
	opened, err := s.watch(must(r.on(s)))
	if err != nil {
		p.t.Fatalf("watching: %v", err)
	}
	p.t.Cleanup(opened.stop)
	return opened
}

// compareEvents reads all that the watches have seen. A last create marks where that ends.
func (p *pair) compareEvents(watches ...watchPair) {
	last := p.name("last")
	p.expect(http.StatusCreated, post(p.collection(), p.manifest(last, nested(object{"tier": "web"}, "metadata", "labels"))))
	for _, w := range watches {
		p.history = append(p.history, "events of the watch "+w.query.Encode())
		for name := ""; name != last; {
			name = at[string](p.compareEvent(w), "object", "metadata", "name")
		}
	}
}

func (p *pair) compareEvent(w watchPair) object {
	real, simulated := p.nextEvent(p.real, w.real), p.nextEvent(p.simulated, w.simulated)
	excuseTrafficPolicy(at[object](real, "object"), at[object](simulated, "object"))
	p.same(real, simulated)
	return real
}

func (p *pair) nextEvent(s *side, from stream) object {
	frame, err := from.next()
	if err != nil {
		p.differ("a watch ended early: " + err.Error())
	}
	return s.aliases.maskEvent(must(decode(frame)))
}
