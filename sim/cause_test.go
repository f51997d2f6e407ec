package sim_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var (
	noteMeta = metav1.ObjectMeta{Namespace: "default", Name: "note"}
	// lateSecret makes a ConfigMap, and a minute later the Secret that is to be counted in it.
	lateSecret = []sim.Step{sim.Apply(&corev1.ConfigMap{ObjectMeta: noteMeta}), sim.Advance(time.Minute), sim.Apply(&corev1.Secret{ObjectMeta: noteMeta})}
)

// noting keeps a value in a ConfigMap. edit may add watches.
func noting(value func(context.Context, client.Client, *corev1.ConfigMap) string, edit func(*builder.Builder)) sim.Config {
	return reconciling(func(ctx context.Context, mgr ctrl.Manager, note *corev1.ConfigMap) (reconcile.Result, error) {
		want := value(ctx, mgr.GetClient(), note)
		if note.Data["value"] == want {
			return reconcile.Result{}, nil
		}
		log := ctrl.LoggerFrom(ctx).WithValues("want", want)
		log.Info("Noting")
		log.V(4).Info("In detail")
		note.Data = map[string]string{"value": want}
		return reconcile.Result{}, mgr.GetClient().Update(ctx, note)
	}, edit)
}

func countSecrets(ctx context.Context, c client.Client, _ *corev1.ConfigMap) string {
	var secrets corev1.SecretList
	_ = c.List(ctx, &secrets)
	return fmt.Sprint(len(secrets.Items))
}

func noWatch(*builder.Builder) {}

func firstFinding(t *testing.T, config sim.Config, steps ...sim.Step) reports.Finding {
	t.Helper()
	report, err := sim.Explore(t.Context(), config, steps...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Log(report)
	NewWithT(t).Expect(report.Findings).NotTo(BeEmpty())
	return report.Findings[0]
}

func TestAMissedWakeupSaysWhyNothingWoke(t *testing.T) {
	// The Secrets that it reads have nothing to do with what it misses.
	expiring := func(ctx context.Context, c client.Client, note *corev1.ConfigMap) string {
		countSecrets(ctx, c, note)
		return fmt.Sprint(time.Since(note.CreationTimestamp.Time) > 3*time.Minute)
	}
	for kind, test := range map[string]struct {
		config sim.Config
		code   string
	}{
		"unwatched":  {noting(countSecrets, noWatch), "c.List(ctx, &secrets)"},
		"not-queued": {noting(countSecrets, func(b *builder.Builder) { b.Owns(&corev1.Secret{}) }), "c.List(ctx, &secrets)"},
		"no-requeue": {noting(expiring, noWatch), "Update(ctx, note)"},
	} {
		t.Run(kind, func(t *testing.T) {
			g, found := NewWithT(t), firstFinding(t, test.config, lateSecret...)
			g.Expect(found.Cause).To(And(HaveField("Kind", kind), HaveField("Confirmed", Not(BeEmpty()))))
			g.Expect(found.Source).To(And(HaveField("File", "sim/cause_test.go"), HaveField("Code", ContainSubstring(test.code))))
			g.Expect(found.Passing.Story).To(HaveExactElements(
				HaveField("Text", ContainSubstring("begins")), HaveField("Text", HavePrefix("updates ConfigMap note")), HaveField("Text", "holds")))
		})
	}
}

// reconciling runs a function for each ConfigMap that is there. edit may add watches.
func reconciling(work func(context.Context, ctrl.Manager, *corev1.ConfigMap) (reconcile.Result, error), edit func(*builder.Builder)) sim.Config {
	return sim.Config{Seed: 1, Runs: 1, FailFast: true, Operators: []sim.Operator{sim.Manager("operator", func(mgr ctrl.Manager) error {
		b := ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{})
		edit(b)
		return b.Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			note := &corev1.ConfigMap{}
			if err := mgr.GetClient().Get(ctx, request.NamespacedName, note); err != nil {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
			return work(ctx, mgr, note)
		}))
	})}}
}

// eachSecret has a controller call work for each Secret that it has not yet marked as done.
func eachSecret(work func(ctx context.Context, c client.Client, name string) error) sim.Config {
	return sim.Config{Seed: 1, Runs: 1, FailFast: true, Faults: sim.NoFaults(), Operators: []sim.Operator{sim.Manager("operator", func(mgr ctrl.Manager) error {
		c := mgr.GetClient()
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.Secret{}).Complete(reconcile.AsReconciler(c, secretFunc(func(ctx context.Context, s *corev1.Secret) error {
			if s.Labels["done"] != "" {
				return nil
			}
			return work(ctx, c, s.Name)
		})))
	})}}
}

type secretFunc func(context.Context, *corev1.Secret) error

func (f secretFunc) Reconcile(ctx context.Context, s *corev1.Secret) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, s)
}

func TestAnErrorLoopNamesWhatFails(t *testing.T) {
	secret := &corev1.Secret{ObjectMeta: noteMeta}
	reads := func(ctx context.Context, c client.Client, _ string) error {
		key := client.ObjectKeyFromObject(secret)
		err := c.Get(ctx, key, &corev1.ConfigMap{})
		return errors.Join(err, c.Get(ctx, key, &corev1.Secret{})) // The Secret of that name is there.
	}
	creates := func(ctx context.Context, c client.Client, _ string) error {
		_ = reads(ctx, c, "")
		return c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "Bad"}})
	}
	logs := func(ctx context.Context, c client.Client, _ string) error {
		err := errors.New("no such mode")
		ctrl.LoggerFrom(ctx).Error(err, "Refusing")
		return errors.Join(err, c.List(ctx, &corev1.ServiceList{}))
	}
	for code, test := range map[string]struct {
		config sim.Config
		text   string
	}{
		"Refusing":    {eachSecret(logs), `It first logs the error at cause_test.go:\d+\.$`},
		"ConfigMap{}": {eachSecret(reads), `^The read of ConfigMap note at cause_test.go:\d+ fails, .* again and again\.$`},
		"c.Create(":   {eachSecret(creates), `^The create of ConfigMap Bad at cause_test.go:\d+ fails`},
	} {
		g, found := NewWithT(t), firstFinding(t, test.config, sim.Apply(secret))
		g.Expect(found.Cause).To(And(HaveField("Kind", "lasting-error"), HaveField("Text", MatchRegexp(test.text))))
		g.Expect(found.Source.Code).To(ContainSubstring(code))
	}
}

func TestWorkThatIsLostHasItsCause(t *testing.T) {
	secret := func(name string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
	}
	markDone := func(ctx context.Context, c client.Client, name string) error {
		return c.Patch(ctx, secret(name), client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"done": "yes"}}}`)))
	}
	create := func(ctx context.Context, c client.Client, _ string) error {
		return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.ConfigMap{ObjectMeta: noteMeta}))
	}
	careless := func(ctx context.Context, c client.Client, name string) error {
		_ = create(ctx, c, name)
		return markDone(ctx, c, name)
	}
	hasty := func(ctx context.Context, c client.Client, name string) error {
		return errors.Join(markDone(ctx, c, name), create(ctx, c, name))
	}
	register := func(ctx context.Context, c client.Client, name string) error {
		note := &corev1.ConfigMap{ObjectMeta: noteMeta}
		if err := c.Get(ctx, client.ObjectKeyFromObject(note), note); err != nil {
			return err
		}
		patch := client.MergeFrom(note.DeepCopy())
		note.Data = map[string]string{"names": note.Data["names"] + name}
		return errors.Join(c.Patch(ctx, note, patch), markDone(ctx, c, name))
	}
	note := &corev1.ConfigMap{ObjectMeta: noteMeta}
	strike := func(fault string) []sim.Step {
		return []sim.Step{sim.Fault(sim.FaultSpec{Type: fault, Verb: "create", Kind: "ConfigMap"}), sim.Apply(secret("a"))}
	}
	for kind, test := range map[string]struct {
		work        func(context.Context, client.Client, string) error
		steps       []sim.Step
		text, parts string
	}{
		"dropped-error": {careless, strike("api-error"), "went on to the patch of Secret a", "creates ConfigMap note"},
		"interrupted":   {hasty, strike("crash"), "crashed between the patch of Secret a", "creates ConfigMap note"},
		"unwatched":     {create, []sim.Step{sim.Apply(secret("a")), sim.Settle(), sim.Delete(note)}, "writes each ConfigMap", "begins"},
		"overwrite": {register, []sim.Step{
			sim.Apply(note), sim.Apply(secret("a")), sim.Settle(),
			sim.Fault(sim.FaultSpec{Type: "lag", Kind: "ConfigMap", For: time.Minute}), sim.Apply(secret("b")), sim.Advance(time.Second), sim.Apply(secret("c")),
		}, "had written to data.names", ""},
	} {
		t.Run(kind, func(t *testing.T) {
			g, found := NewWithT(t), firstFinding(t, eachSecret(test.work), test.steps...)
			g.Expect(found.Cause).To(And(HaveField("Kind", kind), HaveField("Text", ContainSubstring(test.text)), HaveField("Confirmed", Not(BeEmpty()))))
			g.Expect(found.Passing.Story[0].Text).To(ContainSubstring(test.parts))
		})
	}
}

func TestAStaleReadNamesTheCreateThatIsOneTooMany(t *testing.T) {
	config := sim.Config{Seed: 1, Runs: 1, Faults: sim.NoFaults(), Operators: []sim.Operator{sim.Manager("operator", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			var secrets corev1.SecretList
			if err := mgr.GetClient().List(ctx, &secrets); err != nil {
				return reconcile.Result{}, err
			}
			for _, role := range []string{"head-", "worker-"} {
				if !slices.ContainsFunc(secrets.Items, func(s corev1.Secret) bool { return s.GenerateName == role }) {
					missing := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: role}}
					return reconcile.Result{RequeueAfter: 10 * time.Second}, mgr.GetClient().Create(ctx, missing)
				}
			}
			return reconcile.Result{}, nil
		}))
	})}}
	found := firstFinding(t, config, sim.Fault(sim.FaultSpec{Type: "lag", Kind: "Secret", For: 15 * time.Second}), sim.Apply(&corev1.ConfigMap{ObjectMeta: noteMeta}))
	NewWithT(t).Expect(found.Cause).To(And(HaveField("Kind", "stale-read"), HaveField("Text", HavePrefix("The create of Secret head-"))))
}

func TestADroppedErrorIsNamedHoweverLongItsFaultLasts(t *testing.T) {
	dropping := func(dropped func(error) bool) sim.Operator {
		return widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
			if err := publish(ctx, c, w); err != nil && !dropped(err) {
				return reconcile.Result{}, err
			}
			return reconcile.Result{}, nil
		})
	}
	named := And(HaveField("Kind", "dropped-error"), HaveField("Confirmed", Not(BeEmpty())))
	g, create := NewWithT(t), sim.Apply(widget("w", "a"))

	outage := sim.Fault(sim.FaultSpec{Type: "outage", On: &sim.Trigger{Verb: "update", Kind: "Widget"}})
	g.Expect(firstFinding(t, calmly(dropping(utilnet.IsConnectionRefused)), outage, create).Cause).To(named)

	throttled := searching(dropping(apierrors.IsTooManyRequests))
	throttled.Runs, throttled.FailFast, throttled.Faults = 1000, true, sim.OnlyFaults("api-error")
	g.Expect(firstFinding(t, throttled, create).Cause).To(named)
}

func TestAnErrorThatStaysInAnObjectIsNamed(t *testing.T) {
	storing := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta}))
		if err != nil {
			w.Annotations = map[string]string{"error": err.Error()}
			_ = c.Update(ctx, w)
		}
		return reconcile.Result{}, err
	})
	config := searching(storing)
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("api-error")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a"))).Cause).To(And(HaveField("Kind", "stored-error"), HaveField("Text", MatchRegexp(
		`^The error of the create of a Secret at \S+ was stored by the update of Widget w at \S+, and no later pass cleared it\.$`))))
}

func TestAStoredErrorThatStopsTheWorkIsNamed(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		if w.Annotations["error"] != "" {
			return reconcile.Result{}, nil
		}
		if err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta})); err != nil {
			w.Annotations = map[string]string{"error": err.Error()}
			_ = c.Update(ctx, w)
			return reconcile.Result{}, err
		}
		return reconcile.Result{}, nil
	}))
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("api-error")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a")))).To(And(
		HaveField("Message", HavePrefix("Secret note is missing")), HaveField("Cause.Kind", "stored-error")))
}

func TestAMarkThatAnErrorLeavesIsNamed(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta}))
		if err != nil {
			w.Annotations = map[string]string{"degraded": "yes"}
			_ = c.Update(ctx, w)
		}
		return reconcile.Result{}, err
	}))
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("api-error")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a")))).To(And(
		HaveField("Message", `Widget w ends with metadata.annotations.degraded "yes", which no undisturbed run ends with`),
		HaveField("Cause.Kind", "stored-error"),
		HaveField("Cause.Text", MatchRegexp(`^After the error of the create of a Secret at \S+, the update of Widget w at \S+ set metadata.annotations.degraded, and no later`))))
}

func TestTheCreateOfOneObjectDoesNotMakeUpForThatOfAnother(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		if w.Status.Value != "" {
			return reconcile.Result{}, nil
		}
		for _, name := range []string{"first", "second"} {
			_ = c.Create(ctx, configMap(name))
		}
		return reconcile.Result{}, publish(ctx, c, w)
	}))
	config.Faults = sim.NoFaults()
	found := firstFinding(t, config, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "create", Kind: "ConfigMap"}), sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(found.Cause).To(And(HaveField("Kind", "dropped-error"), HaveField("Text", ContainSubstring("went on to the create of ConfigMap second"))))
}

func TestAPatchOfWhatIsGoneSaysWhoDeletedIt(t *testing.T) {
	w := widget("w", "a")
	_, err := sim.Explore(t.Context(), calmly(mirrorOperator()), sim.Apply(w), sim.Settle(), sim.Delete(w), sim.Settle(), sim.Patch(configMap("w"), `{}`))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("ConfigMap w is gone, since garbage-collector has deleted it")))
}

func TestAFieldThatOnlyTheCreatingPassSetsIsNamed(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		metav1.SetMetaDataAnnotation(&w.ObjectMeta, "seen", "yes")
		if err := c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta}); err == nil {
			w.Annotations["child"] = "made"
		}
		return reconcile.Result{}, c.Update(ctx, w)
	}))
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("crash")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a"))).Cause).To(And(HaveField("Kind", "interrupted"),
		HaveField("Text", ContainSubstring("Only the pass that makes the first sets metadata.annotations.child."))))
}

func TestAChildThatALaterPassCreatesWithoutAFieldIsNamed(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, _ *apis.Widget) (reconcile.Result, error) {
		child := configMap("second")
		if c.Create(ctx, &corev1.Secret{ObjectMeta: noteMeta}) == nil {
			child.Data = map[string]string{"secret": "new"}
		}
		return reconcile.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, child))
	}))
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("crash")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a"))).Cause).To(And(HaveField("Kind", "interrupted"),
		HaveField("Text", ContainSubstring("Only the pass that makes the first sets data"))))
}

func TestACreateOfAnotherNameIsNotCalledARepeat(t *testing.T) {
	config := searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		if w.Status.Value == "" && c.Create(ctx, configMap("first")) != nil {
			_ = c.Create(ctx, configMap("spare"))
		}
		return reconcile.Result{}, publish(ctx, c, w)
	}))
	config.Runs, config.FailFast, config.Faults = 1000, true, sim.OnlyFaults("crash")
	NewWithT(t).Expect(firstFinding(t, config, sim.Apply(widget("w", "a"))).Cause).To(HaveField("Text", ContainSubstring("A later pass then created another ConfigMap.")))
}

func TestAFieldThatEachPassSetsAndSetsBackIsNamed(t *testing.T) {
	f := firstFinding(t, calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		w.Status.Value = "working"
		if err := c.Status().Update(ctx, w); err != nil {
			return reconcile.Result{}, err
		}
		w.Status.Value = "done"
		return reconcile.Result{}, c.Status().Update(ctx, w)
	})), sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(f.Cause).To(And(HaveField("Kind", "own-event"), HaveField("Sources", HaveLen(2)), HaveField("Text", MatchRegexp(`sets status.value, and .* sets it back`))))
}

func TestARequestWithAnotherContextStillBelongsToItsReconcile(t *testing.T) {
	config := calmly(widgets(func(_ context.Context, c client.Client, w *apis.Widget) (reconcile.Result, error) {
		_ = publish(context.TODO(), c, w)
		return reconcile.Result{}, nil
	}))
	f := firstFinding(t, config, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "update", Kind: "Widget"}), sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(f.Cause).To(HaveField("Text", ContainSubstring("was dropped: widget reconcile 1 returned no error")))
}

func TestACreateInAMissingNamespaceIsNotNamedAfterThat(t *testing.T) {
	f := firstFinding(t, calmly(widgets(func(ctx context.Context, c client.Client, _ *apis.Widget) (reconcile.Result, error) {
		return reconcile.Result{}, c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "nowhere", Name: "note"}})
	})), sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(f.Cause.Text).To(ContainSubstring("create of a Secret"))
}

func TestAFailedExpectTellsWhatTheClusterDidToTheObjectThatItNames(t *testing.T) {
	w := widget("w", "a")
	found := firstFinding(t, calmly(mirrorOperator()), sim.Apply(w), sim.Settle(), sim.Delete(w),
		sim.Expect("the ConfigMap stays", func(ctx context.Context, cluster client.Reader) error {
			return cluster.Get(ctx, client.ObjectKey{Name: "w"}, &corev1.ConfigMap{})
		}))
	NewWithT(t).Expect(found.Story).To(ContainElement(And(HaveField("Actor", "garbage-collector"), HaveField("Text", "deletes ConfigMap w"))))
}

func TestAnErrorThatIsNotLoggedIsFoundByItsWords(t *testing.T) {
	config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Complete(reconcile.Func(func(ctx context.Context, r reconcile.Request) (reconcile.Result, error) {
			if err := mgr.GetClient().Get(ctx, r.NamespacedName, &apis.Widget{}); err != nil {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
			return reconcile.Result{}, fmt.Errorf("checking the spec of %s: %w", r.Name,
				errors.New("no value will do here"))
		}))
	}))
	found := firstFinding(t, config, sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(found.Cause).To(And(HaveField("Kind", "lasting-error"), HaveField("Sources", ConsistOf(HaveField("Code", HavePrefix("errors.New("))))))
}
