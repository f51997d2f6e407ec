package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/live"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// operatorUser is the user name of the operator's token.
const operatorUser = "reconsim:operator"

// Faults describe a second way into the cluster, for an operator. Its requests and watches get faults, which heal
// periodically, and the cluster watches it for loops and stuck deletions. No other client is disturbed.
type Faults struct {
	// Names are from lag, watch-drop, watch-expire, api-error, lost-reply, conflict and slow.
	// "all" and "default" stand for all of them, and "none" leaves only the checks.
	Names []string
	// Seed decides the draws, but real time decides what they hit. With 0, one is picked afresh.
	Seed uint64
	// Kubeconfig, if not empty, is the operator's file. It is written before that of Options, and under the same rules.
	Kubeconfig string
}

// An operator is the client that faults hit.
type operator struct {
	*live.Session
	// entrance has the server's address with the operator's own token and kubeconfig.
	entrance Server
}

// newOperator returns nil if there are no faults.
func newOperator(options Options) (o *operator, err error) {
	faults := options.Faults
	switch {
	case faults == nil:
		return nil, nil //nolint:nilnil // nil is the cluster with no operator
	case faults.Seed >= 1<<53:
		return nil, fmt.Errorf("the seed is %d; choose one below 2^53", faults.Seed)
	case faults.Kubeconfig != "" && filepath.Clean(faults.Kubeconfig) == filepath.Clean(options.Kubeconfig):
		return nil, errors.New("the operator's kubeconfig is the administrator's; name another file")
	}
	o = new(operator)
	if o.Session, err = live.New(faults.Names, cmp.Or(faults.Seed, 1+mathrand.Uint64N(1e9))); err != nil { //nolint:gosec // a seed is no secret
		return nil, err
	}
	o.entrance.kubeconfig, err = claimKubeconfig(faults.Kubeconfig)
	return o, err
}

// admit gives the operator its token, and starts the session's clock.
func (s *Server) admit(ctx context.Context) {
	if o := s.operator; o != nil {
		o.entrance.access = s.access
		o.entrance.access.token = rand.Text()
		s.users.add(o.entrance.access.token, rbac.Named(operatorUser, user.SystemPrivilegedGroup))
		s.running.Go(func() { o.Run(ctx) })
	}
}

// entrances are those that may have a kubeconfig, in the order of writing.
func (s *Server) entrances() []*Server {
	if s.operator == nil {
		return []*Server{s}
	}
	return []*Server{&s.operator.entrance, s}
}

// OperatorConfig is [Server.Config] for the operator of [Options.Faults], or nil if there is none.
func (s *Server) OperatorConfig() *rest.Config {
	if s.operator == nil {
		return nil
	}
	return s.operator.entrance.Config()
}

// Report returns what the operator of [Options.Faults] has been seen to do so far, or nil if there is none.
// It may be called after Stop.
func (s *Server) Report() *reports.Report {
	if s.operator == nil {
		return nil
	}
	return s.operator.Report()
}

func (o *operator) observe(change apiserver.Change) {
	if o != nil {
		o.Observe(change)
	}
}

func (h *handler) isOperator(caller *authenticationv1.UserInfo) bool {
	return h.operator != nil && caller != nil && caller.Username == operatorUser
}

func (h *handler) serve(ctx context.Context, request *apiserver.Request) *apiserver.Response {
	if h.isOperator(request.Caller) {
		return h.operator.Serve(ctx, h.api, request)
	}
	request.By.Tag = live.ByUser
	return h.api.Serve(request)
}

// streamTo is stream, under faults if the watch is the operator's.
func (h *handler) streamTo(ctx context.Context, w http.ResponseWriter, caller *authenticationv1.UserInfo, watch *apiserver.Watch) {
	if !h.isOperator(caller) {
		h.stream(ctx, w, watch)
		return
	}
	ctx, disturbed := h.operator.Watch(ctx, watch)
	h.stream(ctx, lagging{w, func() { disturbed.Await(ctx) }}, watch)
	_, _ = w.Write(disturbed.End())
}

// lagging waits before each write.
type lagging struct {
	http.ResponseWriter
	await func()
}

func (l lagging) Write(frame []byte) (int, error) {
	l.await()
	return l.ResponseWriter.Write(frame)
}

func (l lagging) Unwrap() http.ResponseWriter { return l.ResponseWriter }
