package suite

import (
	"context"
	"net/http"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

// A request takes about as long as on envtest. Without that, a controller that never
// stops writing would keep the clock from moving.
const (
	readTime  = time.Millisecond
	writeTime = 2 * time.Millisecond
	// reactionTime is added to a reconcile's write. A test that writes twice in a row
	// is faster than a controller that reacts to its first write, as it mostly is on envtest.
	reactionTime = 2 * time.Millisecond
	// replyTime lets the watches hear of a write before its writer does.
	replyTime = 10 * time.Microsecond
)

// A calmCluster has no scheduler and no faults.
type calmCluster struct {
	process  *process
	server   *apiserver.Server
	changes  changes
	builtins *builtin.Set
	end      context.CancelFunc
	// sign, if set, is shown each write just before it is served.
	sign func(*apiserver.Request)
}

// onlyBuiltins has no controller run but those that are named, as envtest runs none.
func onlyBuiltins(names []string) builtin.Config {
	named := func(name string) bool { return slices.Contains(names, name) || slices.Contains(names, builtin.All) }
	return builtin.Config{
		Disabled: slices.DeleteFunc(builtin.Names(), named),
		Enable:   slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(builtin.Names(), name) }),
	}
}

func (p *process) newCluster(config apiserver.Config) cluster {
	if r := p.run; r != nil && !r.Plain && r.cluster == nil {
		return r.newCluster(p, config)
	}
	c := &calmCluster{process: p}
	config.OnChange = func(change apiserver.Change) {
		if c.builtins != nil {
			c.builtins.Observe(change)
		}
		c.changes.announce()
	}
	c.server = apiserver.New(config)
	var ctx context.Context
	ctx, c.end = context.WithCancel(context.Background())
	if len(p.Builtins) > 0 {
		builtins := p.builtins
		builtins.Seed = config.Seed
		c.builtins = builtin.New(c.server, builtins)
		go c.runBuiltins(ctx)
	}
	return c
}

func (c *calmCluster) api() *apiserver.Server { return c.server }
func (c *calmCluster) stop()                  { c.end() }

func (*calmCluster) operators(*http.Request) http.RoundTripper { return nil }

func (c *calmCluster) serve(ctx, open context.Context, request *apiserver.Request) (*http.Response, error) {
	if !sleep(ctx, timeOf(ctx, request)) {
		return nil, context.Cause(ctx)
	}
	if c.process.move(); c.sign != nil && isWrite(request) {
		c.sign(request)
	}
	response := c.server.Serve(request)
	if !sleep(ctx, replyTime) {
		return nil, context.Cause(ctx)
	}
	return c.changes.respond(ctx, open, request, response), nil
}

func timeOf(ctx context.Context, request *apiserver.Request) time.Duration {
	switch {
	case !isWrite(request):
		return readTime
	case controller.ReconcileIDFromContext(ctx) != "":
		return writeTime + reactionTime
	}
	return writeTime
}

func isWrite(request *apiserver.Request) bool {
	return !slices.Contains([]string{"", "get", "list", "watch"}, request.Verb)
}

// sleep reports whether ctx has outlasted the time.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *calmCluster) runBuiltins(ctx context.Context) {
	for ctx.Err() == nil {
		changed, worked := c.changes.next(), false
		for _, actor := range c.builtins.Actors() {
			if _, due := actor.Peek(); due && sleep(ctx, writeTime) {
				_ = actor.Sync()
				worked = true
			}
		}
		if worked {
			continue
		}
		var due <-chan time.Time
		if at, ok := c.builtins.NextWake(); ok {
			due = time.After(time.Until(at))
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
		}
	}
}
