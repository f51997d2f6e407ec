package sim_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestARequeueInThePastIsNamed(t *testing.T) {
	config := reconciling(func(ctx context.Context, mgr ctrl.Manager, note *corev1.ConfigMap) (reconcile.Result, error) {
		if note.Data["phase"] != "" {
			note.Data["phase"] = "Expired"
			return reconcile.Result{}, mgr.GetClient().Update(ctx, note)
		}
		note.Data = map[string]string{"phase": "Running"}
		return reconcile.Result{RequeueAfter: -time.Second}, mgr.GetClient().Update(ctx, note)
	}, func(b *builder.Builder) { b.WithEventFilter(predicate.GenerationChangedPredicate{}) })
	NewWithT(t).Expect(firstFinding(t, config, lateSecret[0]).Cause).To(And(HaveField("Kind", "no-requeue"), HaveField("Text", ContainSubstring("a negative RequeueAfter"))))
}

func TestAWatchedKindIsNotCalledUnwatchedForWantOfAnEvent(t *testing.T) {
	config := reconciling(func(ctx context.Context, mgr ctrl.Manager, note *corev1.ConfigMap) (reconcile.Result, error) {
		var secrets corev1.SecretList
		if err := mgr.GetAPIReader().List(ctx, &secrets); err != nil {
			return reconcile.Result{}, err
		}
		note.Data = map[string]string{"secrets": fmt.Sprint(len(secrets.Items))}
		return reconcile.Result{}, mgr.GetClient().Update(ctx, note)
	}, func(b *builder.Builder) { b.Watches(&corev1.Secret{}, &handler.EnqueueRequestForObject{}) })
	config.Faults, config.Runs = sim.NoFaults(), 10
	// A step that follows a wait comes at once.
	secret, wait := &corev1.Secret{ObjectMeta: noteMeta}, sim.Advance(time.Second)
	found := firstFinding(t, config, sim.Settle(), sim.Fault(sim.FaultSpec{Type: "watch-expire", Kind: "Secret", For: time.Minute}),
		sim.Apply(secret), wait, lateSecret[0], wait, sim.Delete(secret))
	NewWithT(t).Expect(found.Cause).To(HaveField("Kind", "no-event"))
}

func TestAMissedWakeupNamesTheKindThatMattered(t *testing.T) {
	account := &corev1.ServiceAccount{ObjectMeta: noteMeta}
	config := noting(func(ctx context.Context, c client.Client, note *corev1.ConfigMap) string {
		_ = c.List(ctx, &corev1.ServiceAccountList{})
		return countSecrets(ctx, c, note)
	}, noWatch)
	// The shrinker cannot take the steps on the account out of a function.
	cause := func(pause time.Duration) *reports.Cause {
		return firstFinding(t, config, lateSecret[0], lateSecret[1], sim.Do("three changes", func(ctx context.Context, c client.Client) error {
			first := c.Create(ctx, account.DeepCopy())
			time.Sleep(pause)
			second := c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta})
			time.Sleep(pause)
			return errors.Join(first, second, c.Delete(ctx, account))
		})).Cause
	}
	g := NewWithT(t)
	g.Expect(cause(time.Second).Text).To(And(ContainSubstring("reads each Secret"), Not(ContainSubstring("ServiceAccount"))))
	g.Expect(cause(0).Text).To(And(ContainSubstring("each Secret at"), ContainSubstring("each ServiceAccount at"), ContainSubstring("at the same moment")))
}

func TestAPredicateThatMissesANewObjectIsToldSo(t *testing.T) {
	w := widget("w", "a")
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		return reconcile.Result{}, publish(ctx, c, w)
	}, onGeneration))
	config.FailFast, config.Faults = true, sim.OnlyFaults("watch-expire")
	found := firstFinding(t, config, sim.Apply(w), sim.Settle(), sim.Delete(w), sim.Apply(w))
	NewWithT(t).Expect(found.Cause).To(And(HaveField("Kind", "predicate"), HaveField("Text", ContainSubstring("deleted and made again"))))
}
