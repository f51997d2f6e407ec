package suite

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A faultyCluster puts the requests of the suite's managers before the scheduler.
// The suite's own are served as by a calm cluster.
type faultyCluster struct {
	calmCluster
	*engine.Guest
	run *run
}

func (r *run) newCluster(p *process, config apiserver.Config) *faultyCluster {
	c := &faultyCluster{calmCluster: calmCluster{process: p}, run: r}
	setup := &engine.Setup{Config: world.Config{Builtins: p.builtins, Quiet: thoroughly.Quiet, EditServer: func(own apiserver.Config) apiserver.Config {
		config.OnChange = func(change apiserver.Change) {
			own.OnChange(change)
			c.changes.announce()
		}
		return config
	}}}
	// An odd latency keeps moves off the instants of round timers.
	timing := schedule.Timing{Latency: writeTime + reactionTime + time.Nanosecond}
	c.Guest = engine.Host(setup, plan.Plan{Seed: config.Seed, Timing: timing, Record: plan.Record{Verbose: r.Target != ""}}, p.bubble, engine.GuestHooks{
		Failed: r.add, Rename: generalise, Broken: r.broken,
		Visited: func(point schedule.Point, nth int) {
			r.current().visits = append(r.current().visits, schedule.Visit{Point: point, Nth: nth})
		},
	})
	c.server, c.sign, r.cluster = c.World().Server, c.Sign, c
	r.follow()
	return c
}

func (c *faultyCluster) operators(request *http.Request) http.RoundTripper {
	return c.World().TransportOf(host.Sender(request.Context()))
}

func (c *faultyCluster) serve(ctx, open context.Context, request *apiserver.Request) (*http.Response, error) {
	response, err := c.calmCluster.serve(ctx, open, request)
	if isWrite(request) && ctx.Value(http.ServerContextKey) == nil { // The operator may be waiting for a webhook that writes.
		c.run.wrote()
	}
	return response, err
}

func (c *faultyCluster) stop() {
	c.run.cluster = nil
	c.Leave()
}

type newManagerHook = func(func(*rest.Config, manager.Options) (manager.Manager, error), *rest.Config, manager.Options) (manager.Manager, error)

// newManager makes a manager of the cluster that has faults an operator under test.
func (r *run) newManager(plain func(*rest.Config, manager.Options) (manager.Manager, error), config *rest.Config, options manager.Options) (manager.Manager, error) {
	c := r.cluster
	if c == nil || config == nil || !c.isAt(config.Host) {
		if !r.Plain {
			r.note("A manager got no faults, since its Environment was started while another was running.")
		}
		return plain(config, options)
	}
	w := c.World()
	var p *world.Process
	w.Borrow(func() { p = w.Adopt("manager") })
	build := func(options manager.Options) (manager.Manager, error) { return plain(config, options) }
	return p.Manage(options, build, func() { w.Borrow(func() { w.Dismiss(p) }) })
}

func (c *faultyCluster) isAt(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	s := c.process.planes.serverAt(parsed.Host)
	return s != nil && s.cluster == c
}
