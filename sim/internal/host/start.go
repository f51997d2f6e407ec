package host

import (
	"net/http"
	"time"

	"k8s.io/client-go/rest"
)

// startPlain starts a program that is seen through its transport alone.
func (p *Process) startPlain(operator Operator, transport http.RoundTripper) {
	p.host.opaque.Store(true)
	p.plain.Store(true)
	p.ready.Store(true)
	p.start(transport, func(config *rest.Config) error {
		if !p.host.Unthrottled {
			config.QPS = 0 // As in rest.InClusterConfig, so client-go's default holds.
		}
		return operator.Run(p.ctx, config)
	})
}

// start runs main on a goroutine of its own.
//
// The names of controllers that no hooked manager is told of are checked in a set that
// the whole program shares. So a process puts its own there when it starts and when it
// gets an answer, and the replicas of an operator do not start at the same instant.
func (p *Process) start(transport http.RoundTripper, main func(*rest.Config) error) {
	wait := time.Duration(p.replicas()) * time.Microsecond
	config := ConfigFor(p.Name, resuming{transport, p})
	if c := p.host.Console; c.Exec != nil || c.Logs != nil {
		c.Cluster, c.Pods = config.Transport, p.host.Cluster
		if config.Transport = &c; c.Exec != nil {
			config.WrapTransport = c.Wrap
		}
	}
	go p.run(func() error {
		time.Sleep(wait)
		p.names.Use()
		return main(config)
	})
}

// replicas counts the other live processes of the operator.
func (p *Process) replicas() (n int) {
	for _, found := range p.host.processes.Range {
		if other := found.(*Process); other != p && other.Name == p.Name && !other.Dead() {
			n++
		}
	}
	return n
}

type resuming struct {
	http.RoundTripper
	process *Process
}

func (r resuming) RoundTrip(request *http.Request) (*http.Response, error) {
	defer r.process.names.Use()
	return r.RoundTripper.RoundTrip(request)
}
