package sim_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/sim"
)

type marking struct{ predicate.Funcs }

func (marking) Create(e event.CreateEvent) bool {
	e.Object.SetAnnotations(map[string]string{"example.com/name": "seen"})
	return true
}

func markedByPredicate(b *builder.Builder) {
	b.Watches(&corev1.Secret{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(marking{}))
}

func markedByMapping(b *builder.Builder) {
	b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, secret client.Object) []ctrl.Request {
		secret.(*corev1.Secret).Type = "seen"
		return nil
	}))
}

func markedByLibrary(b *builder.Builder) {
	b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, secret client.Object) []ctrl.Request {
		_ = ctrl.SetControllerReference(&corev1.ConfigMap{ObjectMeta: noteMeta}, secret, scheme)
		return nil
	}))
}

func markInPass(ctx context.Context, c client.Client, _ *corev1.ConfigMap) string {
	var secrets corev1.SecretList
	if c.List(ctx, &secrets, client.UnsafeDisableDeepCopy) != nil || len(secrets.Items) == 0 {
		return ""
	}
	delete(secrets.Items[0].Labels, "app")
	return "seen"
}

func watchesSecrets(b *builder.Builder) {
	b.Watches(&corev1.Secret{}, &handler.EnqueueRequestForObject{})
}

func TestAChangedCacheGetsItsLine(t *testing.T) {
	secret := &corev1.Secret{ObjectMeta: noteMeta}
	secret.Labels = map[string]string{"app": "note"}
	for name, c := range map[string]struct {
		config     sim.Config
		text, code string
	}{
		"a predicate's method": {noting(countSecrets, markedByPredicate), `were given the add of Secret note\. A field of that name is set at`, "e.Object.SetAnnotations("},
		"a map function":       {noting(countSecrets, markedByMapping), `the handler of configmap .* is set at`, `.Type = "seen"`},
		"a library's function": {noting(countSecrets, markedByLibrary), `were given the add of Secret note\.$`, "handler.EnqueueRequestsFromMapFunc(func("},
		"a reconcile":          {noting(markInPass, watchesSecrets), `^The list of each Secret at .* the cache's own object`, "delete(secrets.Items[0].Labels"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			report, err := sim.Explore(t.Context(), c.config, lateSecret[0], sim.Settle(), sim.Apply(secret))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(report.Findings).To(HaveLen(1), report.String())
			g.Expect(report.Findings[0].Cause).To(And(HaveField("Kind", "changed-cache"), HaveField("Text", MatchRegexp(c.text))), report.String())
			g.Expect(report.Findings[0].Source.Code).To(ContainSubstring(c.code))
			t.Log(report)
		})
	}
}
