//go:build conformance

package conformance

import (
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
	return watchPair{query, p.watchOn(p.real, query), p.watchOn(p.simulated, query)}
}

func (p *pair) watchOn(s *side, query url.Values) stream {
	list, err := s.serve(must(request{method: http.MethodGet, path: p.collection(), query: query}.on(s)))
	if err != nil {
		p.t.Fatalf("listing: %v", err)
	}
	from := url.Values{"watch": {"true"}, "resourceVersion": {at[string](must(decode(list.body)), "metadata", "resourceVersion")}}
	from.Set("labelSelector", query.Get("labelSelector"))
	opened, err := s.watch(must(request{method: http.MethodGet, path: p.collection(), query: from}.on(s)))
	if err != nil {
		p.t.Fatalf("watching: %v", err)
	}
	p.t.Cleanup(opened.stop)
	return opened
}

// compareEvents reads all that the watches have seen. A last create marks where that ends.
func (p *pair) compareEvents(watches ...watchPair) {
	last := p.name("last")
	p.compare(post(p.collection(), p.manifest(last, nested(object{"tier": "web"}, "metadata", "labels"))))
	for _, w := range watches {
		p.history = append(p.history, "events of the watch "+w.query.Encode())
		for name := ""; name != last; {
			real, simulated := p.nextEvent(p.real, w.real), p.nextEvent(p.simulated, w.simulated)
			p.same(real, simulated)
			name = at[string](real, "object", "metadata", "name")
		}
	}
}

func (p *pair) nextEvent(s *side, from stream) object {
	frame, err := from.next()
	if err != nil {
		p.differ("a watch ended early: " + err.Error())
	}
	return s.aliases.maskObject(must(decode(frame)))
}
