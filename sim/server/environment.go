package server

import (
	"errors"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// An Environment stands in for an envtest.Environment, whose fields it has. A suite that names this
// type in place of that one installs its CRDs and webhooks as before, and needs no binaries.
// The fields about binaries, the control plane and existing clusters have no effect.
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
	e.Config, e.KubeConfig, e.UseExistingCluster = s.Config(), s.Kubeconfig(), ptr.To(true)
	config, err := (*envtest.Environment)(e).Start()
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return config, nil
}

// Stop stops the cluster, if it is running, and removes the webhooks' certificates.
func (e *Environment) Stop() error {
	s, running := started.LoadAndDelete(e)
	if !running {
		return nil
	}
	return errors.Join(e.WebhookInstallOptions.Cleanup(), s.(*Server).Stop())
}
