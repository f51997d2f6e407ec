package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

const (
	loopback = "127.0.0.1"
	// historyLimit is how many changes to one resource a watch can fall behind before it gets a 410.
	historyLimit  = 10000
	headerTimeout = 30 * time.Second
	// availabilityInterval is how often the servers behind APIServices are probed.
	availabilityInterval = time.Second
	// stopTimeout is how long Stop waits for answers that are under way.
	stopTimeout = 200 * time.Millisecond
)

// Options describe a cluster. The zero value has the built-in kinds and the controllers of Builtins.
type Options struct {
	// CRDs are files or folders of CustomResourceDefinitions. More can be created through the API.
	CRDs []string
	// DisableBuiltins names the built-in controllers that do not run. With all of Builtins,
	// the cluster is a bare API server, as envtest's is.
	DisableBuiltins []string
	// EnableBuiltins names the optional built-in controllers that run too, or "all".
	EnableBuiltins []string
	// Port is the loopback port to listen on. 0: any free one.
	Port int
	// Kubeconfig, if not empty, is a file to write once the cluster is ready, and to remove when it
	// stops. If the file exists, it must be empty or left by a cluster that no longer runs.
	Kubeconfig string
	// Faults, if not nil, adds a client that faults hit.
	Faults *Faults
}

// Builtins returns the names of the built-in controllers that run by default.
func Builtins() []string { return builtin.Names() }

// A Server is a running cluster.
type Server struct {
	access     access
	users      users
	kubeconfig string
	operator   *operator
	http       *http.Server
	webhooks   *webhookClient
	cancel     context.CancelFunc
	running    sync.WaitGroup
}

// Start returns a cluster that is ready for requests.
func Start(options Options) (*Server, error) {
	builtins := builtin.Config{Disabled: options.DisableBuiltins, Enable: options.EnableBuiltins, RealTime: true, Seed: rand.Uint64()} //nolint:gosec // names and addresses are no secrets
	if err := builtins.Validate(); err != nil {
		return nil, err
	}
	definitions, err := apiserver.Load(options.CRDs, nil)
	if err != nil {
		return nil, err
	}
	s := &Server{webhooks: &webhookClient{}}
	if s.kubeconfig, err = claimKubeconfig(options.Kubeconfig); err != nil {
		return nil, err
	}
	if s.operator, err = newOperator(options); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(options.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w: choose another port, or 0 for any", err)
	}
	if s.access, err = newAccess(listener.Addr()); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.run(listener, definitions, builtins)
	for _, entrance := range s.entrances() {
		if err := entrance.writeKubeconfig(); err != nil {
			return nil, errors.Join(err, s.Stop())
		}
	}
	return s, nil
}

func (s *Server) run(listener net.Listener, definitions *apiserver.Definitions, builtins builtin.Config) {
	ctx, cancel := context.WithCancel(context.Background())
	s.users.add(s.access.token, rbac.Admin())
	s.admit(ctx)
	h, controllers := &handler{users: &s.users, operator: s.operator}, newControllers()
	h.api = apiserver.New(apiserver.Config{
		Definitions: definitions, Seed: builtins.Seed, HistoryLimit: historyLimit, Remote: s.webhooks.call,
		Bootstrap: true, TokenKey: []byte(s.access.signingKey),
		NoServiceAccounts: slices.Contains(builtins.Disabled, "service-account"),
		OnChange: func(change apiserver.Change) {
			controllers.observe(change)
			s.operator.observe(change)
			h.wakeups.announce(change.Resource)
		},
	})
	controllers.found(h.api, builtins)
	s.cancel, s.http = cancel, &http.Server{
		Handler: h, ReadHeaderTimeout: headerTimeout, BaseContext: func(net.Listener) context.Context { return ctx },
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{s.access.certificate}, MinVersion: tls.VersionTLS12},
		ErrorLog:  log.New(io.Discard, "", 0), // a failed handshake is reported to the client that made it
	}
	s.running.Go(func() { controllers.run(ctx) })
	s.running.Go(func() { wait.Until(h.api.CheckAPIServices, availabilityInterval, ctx.Done()) })
	s.running.Go(func() { _ = s.http.ServeTLS(listener, "", "") })
}

// Config returns a new client configuration for the cluster's administrator, with no client-side rate limit.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host: s.access.url, BearerToken: s.access.token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: s.access.authority},
	}
}

// Stop ends every watch and controller, and removes the kubeconfig. It may be called more than once.
func (s *Server) Stop() (err error) {
	for _, entrance := range s.entrances() {
		err = errors.Join(err, entrance.removeKubeconfig())
	}
	s.cancel()
	s.webhooks.close()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		err = errors.Join(err, s.http.Close())
	}
	s.running.Wait()
	return err
}
