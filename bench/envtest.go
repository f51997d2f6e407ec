//go:build unix

package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/controlplane"
)

const (
	pollInterval = 2 * time.Millisecond
	pollTimeout  = time.Minute
)

// envtestStart is the median time that a control plane takes to start, with no CRDs.
var envtestStart = sync.OnceValues(func() (time.Duration, error) {
	ctrl.SetLogger(logr.Discard())
	return medianOf(3, func(int) (time.Duration, error) {
		began := time.Now()
		plane, err := controlplane.Start(controlplane.Options{})
		if err != nil {
			return 0, err
		}
		elapsed := time.Since(began)
		return elapsed, plane.Stop()
	})
})

// onEnvtest returns the median time of a workload on a control plane that is already running.
func onEnvtest(w workload) (_ time.Duration, err error) {
	ctrl.SetLogger(logr.Discard())
	plane, err := controlplane.Start(controlplane.Options{CRDs: []string{apis.CRDs()}})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	user, err := client.New(plane.Config, client.Options{Scheme: apis.NewScheme()})
	if err != nil {
		return 0, err
	}
	ctx, here := context.Background(), client.InNamespace(metav1.NamespaceDefault)
	return medianOf(15, func(int) (time.Duration, error) {
		elapsed, err := w.withFreshManager(ctx, plane.Config, user)
		return elapsed, errors.Join(err, converged(ctx, user), user.DeleteAllOf(ctx, &apis.Widget{}, here), user.DeleteAllOf(ctx, &corev1.ConfigMap{}, here))
	})
}

// withFreshManager times the manager's start and the workload, but not the manager's end.
func (w workload) withFreshManager(ctx context.Context, cluster *rest.Config, user client.Client) (time.Duration, error) {
	began := time.Now()
	mgr, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme:     user.Scheme(),
		Metrics:    server.Options{BindAddress: "0"},
		Controller: ctrlconfig.Controller{SkipNameValidation: ptr.To(true)},
	})
	if err != nil {
		return 0, err
	}
	if err := setup(mgr); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	err = w.perform(ctx, user)
	elapsed := time.Since(began)
	stop()
	return elapsed, errors.Join(err, <-stopped)
}

func (w workload) perform(ctx context.Context, user client.Client) error {
	for i := range w.Parents {
		if err := user.Create(ctx, parent(i)); err != nil {
			return err
		}
	}
	for i := range w.Parents {
		if err := awaitConvergence(ctx, user, parent(i)); err != nil {
			return err
		}
	}
	for i, replicas := range w.Resizes {
		resized := parent(i % w.Parents)
		if err := user.Patch(ctx, resized, client.RawPatch(types.MergePatchType, []byte(resizeTo(replicas)))); err != nil {
			return err
		}
		if err := awaitConvergence(ctx, user, resized); err != nil {
			return err
		}
	}
	return nil
}

// awaitConvergence goes by the parent's status. Lists would flatter the simulator: a real
// server holds a consistent one back, for up to 100 ms, until its watch cache has caught up.
func awaitConvergence(ctx context.Context, user client.Reader, p *apis.Widget) error {
	return wait.PollUntilContextTimeout(ctx, pollInterval, pollTimeout, true, func(ctx context.Context) (bool, error) {
		err := user.Get(ctx, client.ObjectKeyFromObject(p), p)
		return p.Status.Replicas == p.Spec.Replicas && p.Status.ObservedGeneration == p.Generation, err
	})
}
