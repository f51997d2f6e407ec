package rest

import (
	"fmt"
	"time"
)

// reconnectTime outlasts an informer's longest backoff. One that stays away for
// longer has been stopped, or is refused for good.
const reconnectTime = 70 * time.Second

// An Informer is the connection of one cache to the API server.
type Informer struct {
	name      string
	connected bool
	lostUntil time.Time
}

// AddInformer adds one that has yet to connect.
func (p *Process) AddInformer(name string) *Informer {
	i := &Informer{name: name}
	p.informers = append(p.informers, i)
	return i
}

// SetConnected says whether it has a watch.
func (i *Informer) SetConnected(connected bool) { i.connected = connected }

// Lost says that a fault keeps it from its watch, until then.
func (i *Informer) Lost(until time.Time) { i.lostUntil = later(i.lostUntil, until) }

func (t *Tracker) lostInformer(now time.Time) (*Process, *Informer) {
	for p := range t.processes {
		for _, i := range p.informers {
			if !i.connected && now.Sub(i.lostUntil) < reconnectTime {
				return p, i
			}
		}
	}
	return nil, nil
}

func lostInformers(t *Tracker, w wait) string {
	if p, i := t.lostInformer(w.now); i != nil {
		return fmt.Sprintf("the %s informer of %s has yet to connect again", i.name, p.name)
	}
	return ""
}
