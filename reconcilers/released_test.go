package reconcilers_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// The files under testdata/released were written by commit 484e9c8. Users hold
// files like them, so they are never written again.

func TestReleasedReplaysGiveTheirFindings(t *testing.T) {
	departures := map[string]bool{}
	for _, path := range files(t, "testdata/released/*.replay.json") {
		name := strings.TrimSuffix(filepath.Base(path), ".replay.json")
		replay, err := reports.ReadReplay(path)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		for _, d := range replay.Departures {
			departures[d.Type] = true
		}
		t.Run(name, func(t *testing.T) {
			config, steps := touchyConfig(), touchySteps
			if !strings.HasPrefix(name, "touchy-") {
				config, steps = named(name).config(bugs.Buggy), named(name).steps
			}
			config.ReplayFile = path
			NewWithT(t).Expect(explore(t, config, steps)).To(matchers.HaveFinding(replay.Check, replay.Message))
		})
	}
	for _, released := range strings.Fields("lag watch-drop watch-expire resync api-error lost-reply conflict slow crash stale-replica drift reactor delay step") {
		NewWithT(t).Expect(departures).To(HaveKey(released))
	}
}

func files(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return paths
}

// The wait in the middle is there for the departures after it, which must still find their moves.
var touchySteps = steps(
	sim.Apply(plain), settle,
	sim.Do("edit and wait", func(ctx context.Context, c client.Client) error {
		defer time.Sleep(time.Second)
		return c.Patch(ctx, widget(apis.WidgetSpec{}), client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"value":"c"}}`)))
	}),
	editToB, sim.Apply(&apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: "second"}}),
)

// touchyConfig has an operator that every kind of departure can upset. It then leaves a Secret behind.
func touchyConfig() sim.Config {
	config := configFor(sim.Manager("touchy", touchy))
	config.Ignore = []sim.Ignore{{Check: "missed-wakeup"}} // Its probes would upset it too.
	config.Reactors = []clienttesting.Reactor{&clienttesting.SimpleReactor{
		Verb: "create", Resource: "configmaps",
		Reaction: func(action clienttesting.Action) (bool, runtime.Object, error) {
			second := action.(clienttesting.CreateAction).GetObject().(*corev1.ConfigMap).Name == "second"
			return second, nil, errors.New("no room")
		},
	}}
	return config
}

func touchy(mgr ctrl.Manager) error {
	var upset atomic.Bool
	notice := func(odd bool) bool {
		upset.CompareAndSwap(false, odd)
		return true
	}
	c, started := mgr.GetClient(), time.Now()
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&corev1.ConfigMap{}).WithEventFilter(predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool {
			created := e.Object.GetCreationTimestamp().Time
			return notice(created.After(started) && time.Since(created) > 5*time.Second)
		},
		UpdateFunc: func(e event.UpdateEvent) bool {
			return notice(e.ObjectOld.GetResourceVersion() == e.ObjectNew.GetResourceVersion())
		},
		DeleteFunc: func(event.DeleteEvent) bool { return notice(true) },
	}).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		w, began := &apis.Widget{}, time.Now()
		if err := c.Get(ctx, request.NamespacedName, w); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name}}
		_, err := ctrl.CreateOrUpdate(ctx, c, child, func() error {
			child.Data = map[string]string{"value": w.Spec.Value}
			return ctrl.SetControllerReference(w, child, scheme)
		})
		notice(err != nil && !apierrors.IsAlreadyExists(err) || time.Since(began) > 3*time.Second)
		if upset.Load() {
			complaint := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: "complaint"}}
			err = errors.Join(err, client.IgnoreAlreadyExists(c.Create(ctx, complaint)))
		}
		return ctrl.Result{}, err
	}))
}
