//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

// A workload creates parents with two children each and then resizes them in
// turn. It waits for convergence after the creation and after each resize.
type workload struct {
	Parents int
	Resizes []int32
}

var (
	yardstick = workload{Parents: 4, Resizes: []int32{3, 1, 4, 3, 1, 2}}
	// brief is for the measures that need tens of thousands of runs.
	brief = workload{Parents: 1}
)

func parent(i int) *apis.Widget {
	return &apis.Widget{
		TypeMeta:   metav1.TypeMeta{APIVersion: apis.GroupVersion.String(), Kind: "Widget"},
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprint("parent-", i)},
		Spec:       apis.WidgetSpec{Replicas: 2},
	}
}

func resizeTo(replicas int32) string { return fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas) }

func (w workload) steps() []sim.Step {
	var steps []sim.Step
	for i := range w.Parents {
		steps = append(steps, sim.Apply(parent(i)))
	}
	// The Settle after the last resize is the one that ends every run.
	for i, replicas := range w.Resizes {
		steps = append(steps, sim.Settle(), sim.Patch(parent(i%w.Parents), resizeTo(replicas)))
	}
	return steps
}

// config has the default faults and every check.
func config(setup func(ctrl.Manager) error) sim.Config {
	return sim.Config{
		Scheme:    apis.NewScheme(),
		CRDs:      []string{apis.CRDs()},
		Operators: []sim.Operator{sim.Manager("bench", setup)},
		Converged: converged,
	}
}

// converged judges the simulated cluster and the real one alike.
func converged(ctx context.Context, cluster client.Reader) error {
	var parents apis.WidgetList
	var children corev1.ConfigMapList
	here := client.InNamespace(metav1.NamespaceDefault)
	if err := errors.Join(cluster.List(ctx, &parents, here), cluster.List(ctx, &children, here)); err != nil {
		return err
	}
	have := map[string]int32{}
	for _, child := range children.Items {
		have[parentOf(&child)]++
	}
	for _, p := range parents.Items {
		if want := p.Spec.Replicas; have[p.Name] != want || p.Status.Replicas != want || p.Status.ObservedGeneration != p.Generation {
			return fmt.Errorf("%s has %d children and reports %d, but wants %d", p.Name, have[p.Name], p.Status.Replicas, want)
		}
	}
	return nil
}
