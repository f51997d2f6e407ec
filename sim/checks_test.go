package sim_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

func onGeneration(b *builder.Builder) { b.WithEventFilter(predicate.GenerationChangedPredicate{}) }

func searching(operator sim.Operator) sim.Config {
	config := configOf(operator)
	config.Runs = 100
	return config
}

// bump changes status at every call, by patch, so that no conflict gets in its way.
func bump(ctx context.Context, c client.Client, w *apis.Widget) error {
	before := w.DeepCopyObject().(*apis.Widget)
	w.Status.Replicas++
	return c.Status().Patch(ctx, w, client.MergeFrom(before))
}

var _ = Describe("The check", func() {
	w := widget("w", "a")
	idle := widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) { return ctrl.Result{}, nil })
	hasChild := func(ctx context.Context, cluster client.Reader) error {
		return cluster.Get(ctx, client.ObjectKeyFromObject(w), &corev1.ConfigMap{})
	}

	Describe("converged", func() {
		It("fails on the user's condition", func() {
			config := configOf(idle)
			config.Converged = hasChild
			Expect(fails("converged", config, sim.Apply(w)).Message).To(Equal(`at rest, configmaps "w" not found`))
		})

		It("fails on an assertion, with a diff", func() {
			want := configMap("w")
			want.Data = map[string]string{"value": "b"}
			finding := fails("converged", configOf(mirrorOperator()), sim.Apply(w), sim.Assert(want))
			Expect(finding.Diff).To(Equal("--- expected\n+++ found at rest\n@ ConfigMap w\n- data.value: \"b\"\n+ data.value: \"a\""))
			fails("converged", configOf(mirrorOperator()), sim.Apply(w), sim.Error(configMap("w")))
		})

		It("fails on an observedGeneration that faults leave behind", func() {
			forgetful := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if err := publish(ctx, c, w); w.Generation == 1 {
					return ctrl.Result{}, err
				}
				return ctrl.Result{}, nil
			}, onGeneration)
			Expect(fails("converged", searching(forgetful), mirrorSteps()...).Message).To(ContainSubstring("generation 2, but at rest its status.observedGeneration is still 1"))
		})

		It("waits for a poll that is slower than the quiet period", func() {
			config := configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if time.Since(w.CreationTimestamp.Time) < 8*time.Minute {
					return ctrl.Result{RequeueAfter: 9 * time.Minute}, nil
				}
				return mirror(ctx, c, w)
			}))
			config.Converged = hasChild
			passes(config, sim.Apply(w))
		})
	})

	It("lets a Settle run a timer that falls due as the quiet period ends", func() {
		late := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			switch age := time.Since(w.CreationTimestamp.Time); {
			case age < 2*time.Second:
				return ctrl.Result{RequeueAfter: 2 * time.Second}, nil
			case age < 5*time.Minute:
				return ctrl.Result{RequeueAfter: 5 * time.Minute}, nil
			}
			return mirror(ctx, c, w)
		})
		passes(calmly(late), sim.Apply(w), sim.Settle(), sim.Do("look", func(ctx context.Context, c client.Client) error { return hasChild(ctx, c) }))
	})

	It("invariant fails on a state that lasts one write", func() {
		config := configOf(mirrorOperator())
		config.Invariants = []sim.Condition{func(ctx context.Context, cluster client.Reader) error {
			var live apis.Widget
			if hasChild(ctx, cluster) == nil && cluster.Get(ctx, client.ObjectKeyFromObject(w), &live) == nil && live.Status.Value == "" {
				return errors.New("the child is ahead of the status")
			}
			return nil
		}}
		Expect(fails("invariant", config, sim.Apply(w)).Message).To(Equal("the child is ahead of the status"))
	})

	Describe("hot-loop", func() {
		counts := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			return ctrl.Result{}, bump(ctx, c, w)
		})

		It("names the field and its writer", func() {
			finding := fails("hot-loop", configOf(counts), sim.Apply(w))
			Expect(finding.Message).To(HavePrefix("Widget w is written without end by widget: status.replicas changes each time"))
			Expect(len(finding.Story)).To(BeNumerically("<=", 15))
		})

		It("sees a loop that only writes the time", func() {
			Expect(fails("hot-loop", configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				now := metav1.Now()
				w.Status.HeartbeatTime = &now
				return ctrl.Result{}, c.Status().Update(ctx, w)
			})), sim.Apply(w)).Message).To(ContainSubstring("status.heartbeatTime"))
		})

		It("sees objects created without end", func() {
			Expect(fails("hot-loop", configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, GenerateName: "w-"}}
				return ctrl.Result{}, errors.Join(ctrl.SetControllerReference(w, child, scheme), c.Create(ctx, child))
			}, ownsConfigMaps)), sim.Apply(w)).Message).To(ContainSubstring("created without end"))
		})

		It("sees a process that asks without a pause", func() {
			fails("hot-loop", configOf(sim.Process("spins", func(ctx context.Context, config *rest.Config) error {
				for clients := kubernetes.NewForConfigOrDie(config); ctx.Err() == nil; {
					_, _ = clients.CoreV1().ConfigMaps("default").Get(ctx, "missing", metav1.GetOptions{})
				}
				return nil
			})))
		})

		It("passes a counter that a timer drives", func() {
			passes(configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				return ctrl.Result{RequeueAfter: 30 * time.Second}, bump(ctx, c, w)
			}, onGeneration)), mirrorSteps()...)
		})

		It("passes a long piece of work that feeds itself", func() {
			many := widget("w", "a")
			many.Spec.Replicas = 150
			passes(calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if w.Status.Replicas == w.Spec.Replicas {
					return ctrl.Result{}, nil
				}
				return ctrl.Result{}, bump(ctx, c, w)
			})), sim.Apply(many))
		})

		It("can be ignored", func() {
			config := calmly(counts)
			config.Ignore = []sim.Ignore{{Check: "hot-loop", Field: "status.replicas"}, {Check: "missed-wakeup"}}
			passes(config, sim.Apply(w))
		})
	})

	Describe("error-loop", func() {
		failing := func(err error) sim.Operator {
			return widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) { return ctrl.Result{}, err })
		}

		It("fails on a key that never succeeds", func() {
			Expect(fails("error-loop", configOf(failing(errors.New("no such bucket"))), sim.Apply(w)).Message).
				To(Equal("widget: the reconcile of default/w goes on failing with no fault left: no such bucket"))
		})

		It("passes a terminal error", func() {
			passes(configOf(failing(reconcile.TerminalError(errors.New("no such bucket")))), sim.Apply(w))
		})

		It("waits out the longest backoff that faults can cause", func() {
			config := calmly(mirrorOperator())
			config.Converged = hasChild
			report := passes(config, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "create", Count: 20}), sim.Apply(w))
			Expect(report.Explored.Converge.Worst()).To(BeNumerically(">", 2000*time.Second))
		})

		It("fails on a process whose request is always refused", func() {
			fails("error-loop", configOf(sim.Process("plain", func(ctx context.Context, config *rest.Config) error {
				for clients := kubernetes.NewForConfigOrDie(config); ctx.Err() == nil; time.Sleep(20 * time.Second) {
					_, _ = clients.CoreV1().ConfigMaps("default").Create(ctx, configMap("Not A Name"), metav1.CreateOptions{})
				}
				return nil
			})))
		})

		It("fails on a process that keeps exiting", func() {
			exits := sim.Process("plain", func(context.Context, *rest.Config) error { return errors.New("no licence") })
			Expect(fails("error-loop", configOf(exits)).Message).To(Equal("plain exits each time that it is started: no licence"))
		})
	})

	It("stuck-reconcile shows where it waits", func() {
		finding := fails("stuck-reconcile", configOf(widgets(func(ctx context.Context, _ client.Client, _ *apis.Widget) (ctrl.Result, error) {
			<-ctx.Done()
			return ctrl.Result{}, nil
		})), sim.Apply(w))
		Expect(finding.Message).To(MatchRegexp(`never returns; it waits in .*checks_test.go:\d+`))
	})

	Describe("stuck-deletion", func() {
		It("fails on the operator's finalizer", func() {
			fails("stuck-deletion", configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if w.DeletionTimestamp == nil && controllerutil.AddFinalizer(w, "example.com/kept") {
					return ctrl.Result{}, c.Update(ctx, w)
				}
				return ctrl.Result{}, nil
			})), sim.Apply(w), sim.Settle(), sim.Delete(w))
		})

		It("passes a step's", func() {
			held := widget("w", "a")
			held.Finalizers = []string{"example.com/users"}
			passes(configOf(idle), sim.Apply(held), sim.Delete(held))
		})
	})

	It("missed-wakeup fails on an input that nobody watches", func() {
		finding := fails("missed-wakeup", configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if err := c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "input"}, &corev1.ConfigMap{}); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return ctrl.Result{}, publish(ctx, c, w)
		})), sim.Apply(w), sim.Apply(configMap("input")))
		Expect(finding.Message).To(ContainSubstring(`after a resync the operator changed status.value of Widget w from unset to "a"`))
	})

	Describe("divergence", func() {
		makesOnce := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Status.Phase != "" {
				return ctrl.Result{}, nil
			}
			child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, GenerateName: "w-"}}
			if err := errors.Join(ctrl.SetControllerReference(w, child, scheme), c.Create(ctx, child)); err != nil {
				return ctrl.Result{}, err
			}
			w.Status.Phase = child.Name
			return ctrl.Result{}, c.Status().Update(ctx, w)
		})

		It("fails on a leak, after one fault", func() {
			finding := fails("divergence", searching(makesOnce), sim.Apply(w))
			Expect(finding.Message).To(Equal("the end state has 2 × ConfigMap (of Widget w), but every undisturbed run has 1"))
			Expect(finding.Faults).To(Equal(1))
		})

		It("can be told to ignore a kind", func() {
			config := configOf(makesOnce)
			config.Runs, config.Ignore = 20, []sim.Ignore{{Check: "divergence", Kind: "ConfigMap"}}
			passes(config, sim.Apply(w))
		})

		It("only warns of a time that a status notes on one path alone", func() {
			notesFailures := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				err := client.IgnoreAlreadyExists(c.Create(ctx, configMap("w")))
				if err != nil {
					w.Status.Value = time.Now().Format(time.RFC3339)
					err = errors.Join(err, c.Status().Update(ctx, w))
				}
				return ctrl.Result{}, err
			})
			report := passes(calmly(notesFailures), sim.Fault(sim.FaultSpec{Type: "lost-reply", Kind: "ConfigMap", Verb: "create"}), sim.Apply(w))
			Expect(report.Warnings).To(ContainElement(HaveField("Message", ContainSubstring("tells how it got to its end state"))))
		})

		It("passes a nightly job that falls due in one run alone", func() {
			var worked atomic.Bool
			nightly := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				midnight := time.Now().Truncate(24 * time.Hour)
				if midnight.After(w.CreationTimestamp.Time) {
					worked.Store(true)
					if err := c.Create(ctx, configMap(midnight.Format(time.DateOnly))); client.IgnoreAlreadyExists(err) != nil {
						return ctrl.Result{}, err
					}
				}
				return ctrl.Result{RequeueAfter: time.Until(midnight.Add(24 * time.Hour))}, nil
			})
			config := configOf(nightly)
			passes(config, sim.Apply(w))
			Expect(worked.Load()).To(BeFalse(), "neither the undisturbed runs nor the first seeds meet midnight")
			config.Seed = 9
			passes(config, sim.Apply(w))
			Expect(worked.Load()).To(BeTrue())
		})

		It("passes an operator that sleeps through a wish, which lapses with its first hourly job", func() {
			hourly := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (_ ctrl.Result, err error) {
				hour := time.Now().Truncate(time.Hour)
				if hour.After(w.CreationTimestamp.Time) {
					err = c.Create(ctx, configMap("hourly"))
				} else if w.Spec.Value == "now" {
					err = c.Create(ctx, configMap("early"))
				}
				return ctrl.Result{RequeueAfter: time.Until(hour.Add(time.Hour))}, client.IgnoreAlreadyExists(err)
			})
			config, wish := configOf(hourly), w.DeepCopy()
			config.Faults, config.Runs, wish.Spec.Value = sim.NoFaults(), 60, "now"
			passes(config, sim.Settle(), sim.Fault(sim.FaultSpec{Type: "crash", For: time.Minute}), sim.Apply(wish), sim.Advance(4*time.Second),
				sim.Patch(w, `{"spec":{"value":"later"}}`), sim.Settle(), sim.Patch(w, `{"spec":{"value":"now"}}`))
		})

		It("passes a nightly job that a goroutine starts", func() {
			var worked atomic.Bool
			config := configOf(sim.Process("nightly", func(ctx context.Context, config *rest.Config) error {
				maps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")
				for minutes := time.Tick(time.Minute); ctx.Err() == nil; {
					select {
					case now := <-minutes:
						if now.UTC().Hour() == 2 {
							_, err := maps.Create(ctx, configMap(now.Format(time.DateOnly)), metav1.CreateOptions{})
							worked.CompareAndSwap(false, err == nil)
						}
					case <-ctx.Done():
					}
				}
				return nil
			}))
			config.Runs, config.Faults = 30, sim.NoFaults()
			passes(config)
			Expect(worked.Load()).To(BeTrue(), "some seed is to meet that hour")
		})

		It("names a condition's status, and ends its story before the probes", func() {
			grudging := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				if err := c.Create(ctx, configMap(w.Name)); client.IgnoreAlreadyExists(err) != nil {
					meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: "Degraded", Status: "True", Reason: "Failed"})
				}
				w.Status.HeartbeatTime = ptr.To(metav1.Now())
				return ctrl.Result{RequeueAfter: time.Minute}, c.Status().Update(ctx, w)
			}, onGeneration)
			finding := fails("divergence", calmly(grudging), sim.Fault(sim.FaultSpec{Type: "lost-reply", Verb: "create"}), sim.Apply(w))
			Expect(finding.Message).To(HavePrefix(`Widget w ends with status.conditions[Degraded].status "True"`))
			Expect(finding.Story).NotTo(ContainElement(HaveField("Actor", "probe")))
		})

		It("only warns of who got which number", func() {
			config := configOf(sim.Manager("numbers", func(mgr ctrl.Manager) error {
				return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
					var all apis.WidgetList
					if err := mgr.GetAPIReader().List(ctx, &all); err != nil || w.Status.Value != "" {
						return ctrl.Result{}, err
					}
					taken := 0
					for _, other := range all.Items {
						taken += len(other.Status.Value)
					}
					w.Status.Value = strconv.Itoa(taken)
					return ctrl.Result{}, c.Status().Update(ctx, w)
				}).setup(mgr)
			}))
			config.Runs = 30
			passes(config, sim.Settle(), sim.Apply(widget("a", "")), sim.Apply(widget("b", "")))
		})
	})

	It("wrong-delete fails on a delete that only an error brings about", func() {
		finding := fails("wrong-delete", searching(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			result, err := mirror(ctx, c, w)
			if err != nil {
				_ = c.Delete(ctx, configMap(w.Name))
			}
			return result, err
		}, ownsConfigMaps)), sim.Apply(w))
		Expect(finding.Message).To(Equal("widget deleted ConfigMap w, which no undisturbed run ever deletes"))
	})

	It("cache-mutation fails on an object changed by a predicate", func() {
		finding := fails("cache-mutation", configOf(widgets(mirror, func(b *builder.Builder) {
			b.WithEventFilter(predicate.NewPredicateFuncs(func(obj client.Object) bool {
				obj.(*apis.Widget).Spec.Storage = "seen"
				return true
			}))
		})), sim.Apply(w))
		Expect(finding.Message).To(ContainSubstring("spec.storage of Widget w"))
	})

	Describe("forbidden", func() {
		granting := func(verbs string) sim.Config {
			role := filepath.Join(GinkgoT().TempDir(), "role.yaml")
			Expect(os.WriteFile(role, fmt.Appendf(nil, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
- {apiGroups: [example.com], resources: [widgets, widgets/status], verbs: ["*"]}
- {apiGroups: [""], resources: [configmaps], verbs: [%s]}
`, verbs), 0o600)).To(Succeed())
			config := configOf(mirrorOperator())
			config.RBAC = []string{role}
			return config
		}

		It("names the missing verb", func() {
			Expect(fails("forbidden", granting("list, watch, create"), mirrorSteps()...).Message).To(HavePrefix("widgets may not update configmaps"))
		})

		It("names the read that starts an informer", func() {
			config := granting("get")
			config.Operators = []sim.Operator{widgets(func(ctx context.Context, c client.Client, _ *apis.Widget) (ctrl.Result, error) {
				return ctrl.Result{}, c.Get(ctx, client.ObjectKeyFromObject(w), &corev1.ConfigMap{})
			})}
			Expect(fails("forbidden", config, sim.Apply(w)).Source).To(HaveField("Code", ContainSubstring("c.Get(ctx")))
		})

		DescribeTable("names the line that records an Event", func(code string, record func(ctrl.Manager, *apis.Widget)) {
			config := granting("get")
			config.Operators = []sim.Operator{sim.Manager("widgets", func(mgr ctrl.Manager) error {
				return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Complete(reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) {
					record(mgr, w)
					return ctrl.Result{}, nil
				}))
			})}
			Expect(fails("forbidden", config, sim.Apply(w)).Source.Code).To(ContainSubstring(code))
		},
			Entry("of the core group", "Older", func(mgr ctrl.Manager, w *apis.Widget) {
				mgr.GetEventRecorderFor("widgets").Event(w, corev1.EventTypeNormal, "Older", "seen") //nolint:staticcheck // Operators still use it.
			}),
			Entry("of events.k8s.io", "Newer", func(mgr ctrl.Manager, w *apis.Widget) {
				mgr.GetEventRecorder("widgets").Eventf(w, nil, corev1.EventTypeNormal, "Newer", "See", "seen")
			}),
		)

		It("passes with every verb", func() { passes(granting("list, watch, create, update"), mirrorSteps()...) })
	})
})

var _ = Describe("What a test aims at", func() {
	It("may be a Pod that exits again and again, which is no hot loop and hides none", func() {
		labels := map[string]string{"app": "web"}
		web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{
			Replicas: ptr.To[int32](5), Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "c"}}}},
		}}
		config := configOf(mirrorOperator())
		config.Pods = []sim.PodBehavior{{Outcome: sim.PodFail}}
		passes(config, sim.Apply(widget("w", "a")), sim.Apply(web))

		config.Operators = []sim.Operator{widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			return ctrl.Result{}, bump(ctx, c, w)
		})}
		fails("hot-loop", config, sim.Apply(web), sim.Advance(time.Minute), sim.Apply(widget("w", "a")))
	})

	It("may be the panic of one object's reconcile", func() {
		config := calmly(fragileOperator(func() { panic("too fragile") }))
		config.Ignore = []sim.Ignore{{Check: "error-loop"}, {Check: "panic", Name: "other"}}
		fails("panic", config, sim.Apply(widget("fragile", "a")))
		config.Ignore[1].Name = "fragile"
		passes(config, sim.Apply(widget("fragile", "a")))
	})

	It("may be one call of an outside service", func() {
		var failed log[string]
		config := calmly(widgets(func(ctx context.Context, _ client.Client, _ *apis.Widget) (ctrl.Result, error) {
			for _, name := range []string{"get db", "put db"} {
				if err := sim.Call(ctx, name, func() error { return nil }); err != nil {
					failed.add(name)
				}
			}
			return ctrl.Result{}, nil
		}))
		passes(config, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "call", Name: "put *"}), sim.Apply(widget("w", "a")))
		Expect(failed.all()).To(HaveEach("put db"))
	})
})
