package server

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/reconsim/reconsim/internal/modelled"
)

// An Environment stands in for an envtest.Environment, whose fields it has. A suite that names this
// type in place of that one installs its CRDs and webhooks as before, and needs no binaries.
// Start names on standard error each option that it cannot honour, such as a feature gate.
type Environment envtest.Environment

// started holds the cluster of each running Environment, which has no field to keep it in.
var started sync.Map

// Start starts a cluster with all built-in controllers, installs the CRDs and the webhooks,
// and fills in the fields that envtest does.
func (e *Environment) Start() (*rest.Config, error) {
	return e.StartWith(Options{})
}

// StartWith is Start for a cluster with other options, such as fewer built-in controllers.
func (e *Environment) StartWith(options Options) (*rest.Config, error) {
	s, err := Start(options)
	if err != nil {
		return nil, err
	}
	if _, running := started.LoadOrStore(e, s); running {
		return nil, errors.Join(errors.New("the environment is running already: stop it first"), s.Stop())
	}
	for _, option := range e.unhonoured() {
		fmt.Fprintf(os.Stderr, "reconsim: the simulated cluster cannot honour %s, and runs as a default Kubernetes %s does\n", option, modelled.Release)
	}
	e.Config, e.KubeConfig, e.UseExistingCluster = s.Config(), s.Kubeconfig(), ptr.To(true)
	config, err := (*envtest.Environment)(e).Start()
	if err == nil {
		err = e.admitUsers(s)
	}
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return config, nil
}

// unhonoured names the options that would change how a real control plane behaves.
func (e *Environment) unhonoured() (options []string) {
	api := e.ControlPlane.GetAPIServer()
	_, restarted := api.Authn.(*authenticator)
	if !restarted && ptr.Deref(e.UseExistingCluster, false) {
		options = append(options, "UseExistingCluster")
	}
	if !restarted && api.Authn != nil {
		options = append(options, "ControlPlane.APIServer.Authn")
	}
	if !restarted && (api.Address != "" || api.Port != "") {
		options = append(options, "the address of ControlPlane.APIServer (see Options.Port)")
	}
	for _, flag := range append(api.Configure().AsStrings(nil), api.Args...) { //nolint:staticcheck // suites still set Args
		options = append(options, "the API server's flag "+flag)
	}
	if etcd := e.ControlPlane.Etcd; etcd != nil {
		for _, flag := range append(etcd.Configure().AsStrings(nil), etcd.Args...) { //nolint:staticcheck // likewise
			options = append(options, "etcd's flag "+flag)
		}
	}
	if version := strings.TrimPrefix(e.DownloadBinaryAssetsVersion, "v"); version != "" && !strings.HasPrefix(version, modelled.Release) {
		options = append(options, "DownloadBinaryAssetsVersion "+e.DownloadBinaryAssetsVersion)
	}
	return options
}

// admitUsers fills in what envtest's own AddUser reads, so that ControlPlane.AddUser works too.
func (e *Environment) admitUsers(s *Server) error {
	address, err := url.Parse(s.access.url)
	if err != nil {
		return err
	}
	api := e.ControlPlane.GetAPIServer()
	api.Authn, api.CA, api.Address, api.Port = &authenticator{s}, s.access.authority, address.Hostname(), address.Port()
	return nil
}

// AddUser returns a new user of the running cluster, who may do what its roles grant.
// The user's client configuration is a copy of base, which may be nil.
func (e *Environment) AddUser(user envtest.User, base *rest.Config) (*envtest.AuthenticatedUser, error) {
	if _, running := started.Load(e); !running {
		return nil, errors.New("the environment is not running: start it before adding a user")
	}
	return e.ControlPlane.AddUser(user, base)
}

// Stop stops the cluster, if it is running, and removes the webhooks' certificates.
func (e *Environment) Stop() error {
	s, running := started.LoadAndDelete(e)
	if !running {
		return nil
	}
	return errors.Join(e.WebhookInstallOptions.Cleanup(), s.(*Server).Stop())
}

// An authenticator is an envtest.Authn that hands out tokens.
type authenticator struct{ server *Server }

func (*authenticator) Configure(string, *envtest.Arguments) error { return nil }
func (*authenticator) Start() error                               { return nil }
func (*authenticator) Stop() error                                { return nil }

func (a *authenticator) AddUser(user envtest.User, base *rest.Config) (*rest.Config, error) {
	config := rest.CopyConfig(base)
	config.BearerToken = a.server.AddUser(user.Name, user.Groups...).BearerToken
	return config, nil
}
