package sim_test

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// dropsErrors publishes once for each generation, whatever comes of that.
var dropsErrors = widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
	_ = publish(ctx, c, w)
	return ctrl.Result{}, nil
}, onGeneration)

// createAndAwait is a spec in the manner of envtest.
func createAndAwait(g Gomega, phases ...string) sim.Step {
	return sim.Do("create and wait", func(ctx context.Context, c client.Client) error {
		w := widget("w", "a")
		g.Expect(c.Create(ctx, w)).To(Succeed())
		for _, value := range phases {
			g.Eventually(func() (string, error) {
				err := c.Get(ctx, client.ObjectKeyFromObject(w), w)
				return w.Status.Value, err
			}, 5*time.Second, 250*time.Millisecond).Should(Equal(value))
		}
		return nil
	})
}

var _ = Describe("The verdict", func() {
	w := widget("w", "a")
	runs := func(n int, operator sim.Operator) sim.Config {
		config := configOf(operator)
		config.Runs = n
		return config
	}

	Describe("at a Settle that a Delete follows", func() {
		It("is a missed wakeup that faults brought about", func() {
			finding := fails("missed-wakeup", searching(dropsErrors), sim.Apply(w), sim.Settle(), sim.Delete(w))
			Expect(finding.Replay.Steps).To(ConsistOf(HaveField("Verb", "apply")))
		})

		It("is one that every run has", func() {
			unwatched := widgets(mirror)
			Expect(fails("missed-wakeup", calmly(unwatched), sim.Apply(w), sim.Settle(), sim.Delete(configMap("w")), sim.Settle(), sim.Delete(w)).Undisturbed).To(BeTrue())
		})

		It("comes with no restart that the user did not ask for", func() {
			var starts log[time.Time]
			config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
				starts.add(time.Now())
				return widgetFunc(mirror).setup(mgr, ownsConfigMaps)
			}))
			config.BeforeRun = starts.reset
			passes(config, sim.Apply(w), sim.Settle(), sim.Do("count", func(context.Context, client.Client) error {
				Expect(starts.all()).To(HaveLen(1))
				return nil
			}))
		})
	})

	Describe("of a Do that waits", func() {
		It("is a finding with a story if faults break the work for good", func() {
			finding := fails("converged", searching(dropsErrors), createAndAwait(Default, "a"))
			Expect(finding.Message).To(ContainSubstring("Timed out"))
			Expect(finding.Story).To(ContainElement(HaveField("Fault", true)))
		})

		It("is passed if they only outlast its timeout, with no assertion ever failing", func() {
			var failed log[string]
			strict := NewGomega(func(message string, _ ...int) { failed.add(message) })
			report := passes(runs(30, mirrorOperator()), createAndAwait(strict, "a"))
			Expect(failed.all()).To(BeEmpty())
			Expect(report.Explored.Faults).To(ContainElement(And(HaveField("Name", "crash"), HaveField("Fired", BeNumerically(">", 1)))))
		})

		It("is passed, with a warning, if it looks for a state that passes", func() {
			twoPhases := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				w.Status.Value = "done"
				result := ctrl.Result{RequeueAfter: time.Until(w.CreationTimestamp.Add(3 * time.Second))}
				if result.RequeueAfter > 0 {
					w.Status.Value = "working"
				}
				return result, c.Status().Update(ctx, w)
			})
			report := passes(runs(3, twoPhases), createAndAwait(Default, "working", "done"))
			Expect(report.Warnings).To(ContainElement(HaveField("Message", ContainSubstring("a state that passes"))))
		})
	})

	Describe("of a finalizer's update that a zero overtakes", func() {
		storing := func(unset int32) sim.Config {
			return searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if !controllerutil.AddFinalizer(w, "example.com/cleanup") {
					return ctrl.Result{}, nil
				}
				w.Spec.Replicas = cmp.Or(w.Spec.Replicas, unset)
				return ctrl.Result{}, c.Update(ctx, w)
			}))
		}
		steps := []sim.Step{sim.Apply(w), sim.Advance(time.Second), sim.Patch(w, `{"spec":{"replicas":0}}`)}

		It("is passed if the update only leaves the zero out", func() { passes(storing(0), steps...) })

		It("is a divergence if it puts a default in its place", func() {
			Expect(fails("divergence", storing(1), steps...).Message).To(ContainSubstring("ends with spec.replicas 1, but with 0"))
		})
	})

	It("warns if all the work comes after faults have healed", func() {
		late := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if wait := time.Until(w.CreationTimestamp.Add(4 * time.Minute)); wait > 0 {
				return ctrl.Result{RequeueAfter: wait}, nil
			}
			return ctrl.Result{}, publish(ctx, c, w)
		})
		Expect(passes(runs(1, late), sim.Apply(w)).Warnings).To(ConsistOf(HaveField("Message", HavePrefix("no fault could strike"))))
	})

	Describe("when shrunk", func() {
		It("outlives an attempt that fails the user's assertion", func() {
			panicsAtB := widgets(func(_ context.Context, _ client.Client, w *apis.Widget) (ctrl.Result, error) {
				if w.Spec.Value == "b" {
					panic("a bug")
				}
				return ctrl.Result{}, nil
			})
			fails("panic", calmly(panicsAtB), sim.Apply(w), sim.Do("it exists", func(ctx context.Context, c client.Client) error {
				Expect(c.Get(ctx, client.ObjectKeyFromObject(w), &apis.Widget{})).To(Succeed())
				return nil
			}), sim.Patch(w, `{"spec":{"value":"b"}}`))
		})

		It("keeps the step without which the same error has another cause", func() {
			input := configMap("input")
			needsInput := widgets(func(ctx context.Context, c client.Client, _ *apis.Widget) (ctrl.Result, error) {
				return ctrl.Result{RequeueAfter: time.Minute}, c.Get(ctx, client.ObjectKeyFromObject(input), &corev1.ConfigMap{})
			})
			finding := fails("error-loop", calmly(needsInput), sim.Apply(input), sim.Apply(w), sim.Settle(), sim.Delete(input))
			Expect(finding.Replay.Steps).To(HaveExactElements(HaveField("Index", 0), HaveField("Index", 1), HaveField("Index", 3)))
		})
	})

	Describe("of an end state that differs", func() {
		queue := func(room func() int) sim.Operator {
			return sim.Manager("queue", func(mgr ctrl.Manager) error {
				return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
					var places corev1.SecretList
					if err := mgr.GetAPIReader().List(ctx, &places); err != nil || len(places.Items) >= room() {
						return ctrl.Result{}, err
					}
					return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: configMap(w.Name).ObjectMeta}))
				}).setup(mgr)
			})
		}
		contest := []sim.Step{
			sim.Settle(), sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "create", Name: "a", Count: 12}),
			sim.Apply(widget("a", "")), sim.Apply(widget("b", "")), sim.Apply(widget("c", "")),
		}

		It("is passed if others win a fair tie", func() {
			report := passes(calmly(queue(func() int { return 2 })), contest...)
			Expect(report.Warnings).To(ContainElement(HaveField("Message", ContainSubstring("depends on the order"))))
		})

		It("is failed if no order of the steps has those winners", func() {
			var calls atomic.Int32
			config := calmly(queue(func() int { return 2 - min(1, int(calls.Add(1))/4) }))
			config.BeforeRun = func() { calls.Store(0) }
			fails("divergence", config, contest...)
		})

		It("is passed if a pause has frozen the status", func() {
			pausable := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if w.Annotations["paused"] != "" || w.Status.Value == w.Spec.Value && w.Status.Phase == "" {
					return ctrl.Result{}, nil
				}
				if w.Status.Phase == "" {
					w.Status.Phase, w.Status.Value = "Working", w.Spec.Value
				} else {
					w.Status.Phase = ""
				}
				return ctrl.Result{}, c.Status().Update(ctx, w)
			})
			report := passes(runs(25, pausable), sim.Apply(w), sim.Settle(),
				sim.Patch(w, `{"spec":{"value":"b"}}`), sim.Patch(w, `{"metadata":{"annotations":{"paused":"yes"}}}`))
			Expect(report.Warnings).To(ContainElement(HaveField("Message", ContainSubstring("status.phase of Widget w depends on the order"))))
		})
	})

	It("waits for a goroutine that polls every seven minutes", func() {
		poller := sim.Process("poller", func(ctx context.Context, config *rest.Config) error {
			for maps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default"); ctx.Err() == nil; time.Sleep(7 * time.Minute) {
				if _, err := maps.Get(ctx, "input", metav1.GetOptions{}); err == nil {
					_, _ = maps.Create(ctx, configMap("output"), metav1.CreateOptions{}) // The next round tries again.
				}
			}
			return nil
		})
		Expect(passes(runs(2, poller), sim.Settle(), sim.Advance(3*time.Minute), sim.Apply(configMap("input"))).Warnings).
			To(ContainElement(HaveField("Message", ContainSubstring("a timer of the operator's own puts that right"))))
		passes(runs(2, poller), sim.Settle(), sim.Advance(3*time.Minute), sim.Apply(configMap("input")), sim.Assert(configMap("output")))
	})

	It("waits out an informer's backoff under a short quiet period", func() {
		config := calmly(mirrorOperator())
		config.Quiet = time.Second
		passes(config, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "watch", Kind: "Widget", Count: 8}),
			sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "list", Kind: "Widget", Count: 8}), sim.Apply(w), sim.Assert(configMap("w")))
	})

	It("refuses a quiet period that no wait could outlast", func() {
		config := calmly(mirrorOperator())
		config.Quiet = 8 * 24 * time.Hour
		Expect(sim.Explore(context.Background(), config, sim.Apply(w))).Error().To(MatchError(HavePrefix("Config.Quiet is 192h0m0s, but no wait for rest outlasts 168h")))
	})

	It("is a wrong delete even in a run in which something else has drifted", func() {
		other := widget("other", "a")
		rash := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			result, err := mirror(ctx, c, w)
			if apierrors.IsInternalError(err) {
				_ = c.Delete(ctx, configMap(w.Name))
			}
			return result, err
		}, ownsConfigMaps)
		fails("wrong-delete", calmly(rash), sim.Apply(w), sim.Apply(other), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "drift", Name: "other"}),
			sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "update", Name: "w"}), sim.Patch(w, `{"spec":{"value":"b"}}`))
	})

	It("says what was pending if it is inconclusive", func() {
		config := calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			metav1.SetMetaDataLabel(&w.ObjectMeta, utilrand.String(8)+"-x", "")
			return ctrl.Result{RequeueAfter: 20 * time.Hour}, c.Update(ctx, w)
		}, onGeneration))
		config.Quiet = 24 * time.Hour
		Expect(explore(config, sim.Apply(w)).Unfinished).To(ConsistOf(HaveField("Message", ContainSubstring("objects go on changing, last when widget updates Widget w"))))
	})
})

var _ = Describe("Time in a run", func() {
	It("is not before the present, so a certificate made outside is valid", func() {
		outside := time.Now()
		passes(calmly(), sim.Do("look", func(context.Context, client.Client) error {
			Expect(time.Now()).To(BeTemporally("~", outside.Add(31*24*time.Hour), 32*24*time.Hour))
			Expect(time.Now()).To(BeTemporally(">", outside))
			return nil
		}))
	})

	It("does not pass between an Advance and the next step", func() {
		var last time.Time
		now := func(check bool) sim.Step {
			return sim.Do("look", func(context.Context, client.Client) error {
				Expect(!check || time.Since(last) == 10*time.Second).To(BeTrue(), "%s passed", time.Since(last))
				last = time.Now()
				return nil
			})
		}
		passes(configOf(), now(false), sim.Advance(10*time.Second), now(true))
	})

	It("ends a watch at its timeoutSeconds", func() {
		var took log[time.Duration]
		passes(calmly(sim.Process("watcher", func(ctx context.Context, config *rest.Config) error {
			began := time.Now()
			events, err := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("default").Watch(ctx, metav1.ListOptions{TimeoutSeconds: ptr.To[int64](20)})
			if err == nil {
				<-events.ResultChan()
				took.add(time.Since(began).Round(time.Second))
				<-ctx.Done()
			}
			return err
		})), sim.Settle())
		Expect(took.all()).To(HaveEach(20 * time.Second))
	})
})

var _ = Describe("An operator's life", func() {
	w := widget("w", "a")
	elected := func(options *ctrl.Options) { options.LeaderElection, options.LeaderElectionID = true, "widgets" }

	It("has a standby take over from a leader that loses its Lease", func() {
		var leaders log[int32]
		var starts atomic.Int32
		config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
			me := starts.Add(1)
			return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				leaders.add(me)
				return mirror(ctx, c, w)
			}).setup(mgr, ownsConfigMaps)
		}, elected).Replicas(2))
		config.BeforeRun = func() { leaders.reset(); starts.Store(0) }
		config.Quiet, config.Ignore = time.Minute, []sim.Ignore{{Check: "missed-wakeup"}} // Its probe restarts both.
		passes(config, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "lease-loss"}), sim.Advance(time.Minute), sim.Patch(w, `{"spec":{"value":"b"}}`))
		Expect(slices.Compact(leaders.all())).To(HaveLen(2))
	})

	It("is probed with a restart however long its Lease lasts", func() {
		slow := func(options *ctrl.Options) {
			options.LeaseDuration, options.RenewDeadline, options.RetryPeriod = ptr.To(137*time.Second), ptr.To(107*time.Second), ptr.To(26*time.Second)
		}
		f := fails("missed-wakeup", calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
			var once sync.Once
			return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (_ ctrl.Result, err error) {
				once.Do(func() { err = publish(ctx, c, w) })
				return ctrl.Result{}, err
			}).setup(mgr)
		}, elected, slow)), mirrorSteps()...)
		Expect(f.Message).To(ContainSubstring("after a restart"))
	})

	It("goes through a graceful restart, in which requests are still served", func() {
		tidy := sim.Process("tidy", func(ctx context.Context, config *rest.Config) error {
			<-ctx.Done()
			_, err := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default").Create(context.WithoutCancel(ctx), configMap("goodbye"), metav1.CreateOptions{})
			return err
		})
		passes(calmly(tidy), sim.Error(configMap("goodbye")), sim.Restart("tidy"), sim.Assert(configMap("goodbye")))
	})

	It("goes on under the new release after an upgrade, also in a replay", func() {
		upgrade := sim.Upgrade("widgets", widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) {
			return ctrl.Result{}, errors.New("the old ConfigMap does not fit")
		}))
		config := calmly(mirrorOperator())
		finding := fails("error-loop", config, sim.Apply(w), sim.Settle(), upgrade)
		Expect(finding.Story).To(ContainElement(HaveField("Text", "upgrades widgets")))
		config.ReplayFile = filepath.Join(GinkgoT().TempDir(), "replay.json")
		Expect(finding.Replay.Write(config.ReplayFile)).To(Succeed())
		fails("error-loop", config, upgrade)
	})

	DescribeTable("names a mistake", func(operator sim.Operator, step sim.Step, want string) {
		Expect(sim.Explore(context.Background(), configOf(operator), step)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("in the operator's name", mirrorOperator(), sim.Restart("gadgets"), `there is no operator "gadgets"; use one of [widgets]`),
		Entry("in its replicas", mirrorOperator().Replicas(0), sim.Settle(), "at least one replica"),
		Entry("in the new release", mirrorOperator(), sim.Upgrade("widgets", sim.Operator{}), "needs an operator made with"),
	)
})

var _ = Describe("Generated workloads that pass", func() {
	workload := rapid.Map(rapid.StringMatching(`[a-c]`), func(value string) []sim.Step { return []sim.Step{sim.Apply(widget("w", value))} })
	wasteful := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		return ctrl.Result{}, c.Update(ctx, w)
	})

	BeforeEach(func() { seedRapid(GinkgoT()) })

	It("leave one report of them all, with its warnings", func() {
		config := calmly(wasteful)
		config.ReportDir = GinkgoT().TempDir()
		sim.Check(GinkgoT(), config, workload)
		stored, err := reports.Read(config.ReportDir)
		Expect(err).NotTo(HaveOccurred())
		Expect(stored).To(And(HaveField("Runs", 10), HaveField("Warnings", ConsistOf(HaveField("Check", "no-op-write")))))
		Expect(sim.ExploreGenerated(context.Background(), calmly(wasteful), workload)).To(HaveField("Digest", stored.Digest))
	})
})
