package sim_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("A fault, seen from inside the controller", func() {
	var (
		// seen holds what the controller saw in the last run, which is the seeded one.
		seen log[string]
		w    = widget("w", "a")
		edit = sim.Patch(w, `{"spec":{"value":"b"}}`)
	)
	observe := func(operator sim.Operator, steps ...sim.Step) []string {
		GinkgoHelper()
		config := calmly(operator)
		config.BeforeRun = seen.reset
		config.Ignore = []sim.Ignore{{Check: "missed-wakeup"}} // Its probes resync and restart.
		Expect(passes(config, steps...).Warnings).To(BeEmpty())
		return seen.all()
	}
	events := widgets(mirror, ownsConfigMaps, func(b *builder.Builder) {
		b.WithEventFilter(predicate.Funcs{
			UpdateFunc: func(e event.UpdateEvent) bool {
				if is, ok := e.ObjectNew.(*apis.Widget); ok && is.ResourceVersion == e.ObjectOld.GetResourceVersion() {
					seen.add("same version")
				} else if ok && is.Generation != e.ObjectOld.GetGeneration() {
					seen.add("value " + is.Spec.Value)
				}
				return true
			},
			DeleteFunc: func(e event.DeleteEvent) bool {
				seen.add(fmt.Sprintf("%T deleted, tombstone %t", e.Object, e.DeleteStateUnknown))
				return true
			},
		})
	})
	errorsSeen := widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		began := time.Now()
		result, err := mirror(ctx, c, w)
		if err != nil {
			seen.add(string(apierrors.ReasonForError(err)))
		}
		if time.Since(began) >= 7*time.Second {
			seen.add("took long")
		}
		return result, err
	}, ownsConfigMaps)

	It("lag: a read of the cache is stale", func() {
		operator := sim.Manager("widgets", func(mgr ctrl.Manager) error {
			return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				var cached, live corev1.ConfigMap
				key := client.ObjectKey{Namespace: "default", Name: "input"}
				if c.Get(ctx, key, &cached) == nil && mgr.GetAPIReader().Get(ctx, key, &live) == nil {
					seen.add(fmt.Sprintf("cached %q, live %q", cached.Data["k"], live.Data["k"]))
				}
				return ctrl.Result{}, nil
			}).setup(mgr, ownsConfigMaps)
		})
		Expect(observe(operator, sim.Apply(configMap("input")), sim.Settle(),
			sim.Fault(sim.FaultSpec{Type: "lag", Kind: "ConfigMap", For: 10 * time.Minute}),
			sim.Patch(configMap("input"), `{"data":{"k":"new"}}`), sim.Apply(w),
		)).To(Equal([]string{`cached "", live "new"`}))
	})

	outage := func(fault string) []sim.Step {
		return []sim.Step{
			sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: fault, Kind: "Widget", For: 10 * time.Minute}),
			edit, sim.Patch(w, `{"spec":{"value":"c"}}`),
		}
	}

	It("watch-drop: every event comes in the end, in order", func() {
		Expect(observe(events, outage("watch-drop")...)).To(Equal([]string{"value b", "value c"}))
	})

	It("watch-expire: events merge", func() {
		Expect(observe(events, outage("watch-expire")...)).To(Equal([]string{"value c"}))
	})

	It("watch-expire: a delete arrives as a tombstone", func() {
		Expect(observe(events, append(outage("watch-expire"), sim.Delete(w))...)).To(ContainElement("*apis.Widget deleted, tombstone true"))
	})

	It("resync: a handler gets an update that changes nothing", func() {
		Expect(observe(events, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "resync", Kind: "Widget"}))).To(Equal([]string{"same version"}))
	})

	It("api-error: a write fails and nothing is stored", func() {
		reasons := observe(errorsSeen, sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "create", Count: 2}), sim.Apply(w))
		Expect(reasons[:2]).To(Equal([]string{"InternalError", "InternalError"}))
	})

	It("lost-reply: a write fails though it is stored", func() {
		Expect(observe(errorsSeen, sim.Settle(),
			sim.Fault(sim.FaultSpec{Type: "lag", Kind: "ConfigMap", For: 2 * time.Minute}), sim.Fault(sim.FaultSpec{Type: "lost-reply", Verb: "create"}), sim.Apply(w),
		)[:2]).To(Equal([]string{"InternalError", "AlreadyExists"}))
	})

	It("conflict: a write from a fresh read is refused", func() {
		Expect(observe(errorsSeen, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "conflict", Kind: "ConfigMap"}), edit)).To(ContainElement("Conflict"))
	})

	It("slow: a request takes seconds", func() {
		Expect(observe(errorsSeen, sim.Fault(sim.FaultSpec{Type: "slow", Verb: "create", For: 7 * time.Second}), sim.Apply(w))).To(ContainElement("took long"))
	})

	remembers := sim.Manager("widgets", func(mgr ctrl.Manager) error {
		known := map[string]bool{}
		return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if !known[w.Spec.Value] {
				seen.add(fmt.Sprintf("%s is new, after %d others", w.Spec.Value, len(known)))
			}
			known[w.Spec.Value] = true
			return ctrl.Result{}, nil
		}).setup(mgr)
	})

	It("crash: memory is empty, and steps go on meanwhile", func() {
		Expect(observe(remembers, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "crash"}), edit)).
			To(Equal([]string{"a is new, after 0 others", "b is new, after 0 others"}))
	})

	It("stale-replica: a new process sees the past", func() {
		Expect(observe(remembers, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "stale-replica"}), edit,
			sim.Advance(time.Minute), sim.Fault(sim.FaultSpec{Type: "crash"}),
		)).To(Equal([]string{"a is new, after 0 others", "b is new, after 1 others", "a is new, after 0 others", "b is new, after 1 others"}))
	})

	It("drift: an owned object disappears", func() {
		Expect(observe(events, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "drift"}))).To(Equal([]string{"*v1.ConfigMap deleted, tombstone false"}))
	})

	It("waits for its trigger", func() {
		onSecondStatus := &sim.Trigger{Verb: "update", Subresource: "status", Nth: 2, Change: true}
		Expect(observe(events, sim.Fault(sim.FaultSpec{Type: "resync", Kind: "Widget", On: onSecondStatus}),
			sim.Apply(w), sim.Advance(time.Minute), edit,
		)).To(Equal([]string{"value b", "same version"}))
	})
})

var _ = Describe("Seeded faults", func() {
	It("all strike where they have something to hit, and a correct controller withstands them", func() {
		config := configOf(mirrorOperator())
		config.Runs, config.Faults = 100, sim.AllFaults()
		faults := passes(config, mirrorSteps()...).Explored.Faults
		Expect(faults).To(HaveLen(len(sim.FaultNames())))
		Expect(faults).To(HaveEach(Or(
			HaveField("Fired", BeNumerically(">", 0)),
			HaveField("Name", BeElementOf("pod-failure", "node-loss", "node-drain", "lease-loss", "webhook-outage")), // It has no Pod, Lease or webhook.
		)))
	})

	It("are only lag with NoFaults", func() {
		config := configOf(mirrorOperator())
		config.Faults = sim.NoFaults()
		Expect(passes(config, mirrorSteps()...).Explored.Faults).To(ConsistOf(HaveField("Name", "lag")))
	})

	It("say why one that is placed on a Lease never strikes", func() {
		report := passes(calmly(mirrorOperator()), sim.Fault(sim.FaultSpec{Type: "crash", On: &sim.Trigger{Verb: "delete", Kind: "Lease"}}), sim.Apply(widget("w", "a")))
		Expect(report.Warnings).To(ConsistOf(HaveField("Message", HaveSuffix("the writes of Leases and Events are left alone"))))
	})

	It("leave a warning where a placed one never struck", func() {
		report := passes(calmly(mirrorOperator()), sim.Fault(sim.FaultSpec{Type: "api-error", Kind: "Secret"}), sim.Apply(widget("w", "a")))
		Expect(report.Warnings).To(ConsistOf(HaveField("Check", "idle-fault")))
	})
})

var _ = Describe("client-go's testing package", func() {
	It("is given each run's requests as actions", func() {
		var created []runtime.Object
		config := calmly(mirrorOperator())
		config.AfterRun = func(_ uint64, actions []clienttesting.Action) {
			for _, action := range actions {
				if action.Matches("create", "configmaps") {
					created = append(created, action.(clienttesting.CreateAction).GetObject())
				}
			}
		}
		passes(config, sim.Apply(widget("w", "a")))
		Expect(created).To(ContainElement(HaveField("Data", HaveKeyWithValue("value", "a"))))
	})

	quota := []clienttesting.Reactor{&clienttesting.SimpleReactor{
		Verb: "create", Resource: "configmaps",
		Reaction: func(clienttesting.Action) (bool, runtime.Object, error) {
			return true, nil, apierrors.NewForbidden(corev1.Resource("configmaps"), "w", errors.New("exceeded quota"))
		},
	}}

	It("supplies faults, which heal", func() {
		config := calmly(mirrorOperator())
		config.Reactors = quota
		Expect(passes(config, mirrorSteps()...).Explored.Faults).To(ContainElement(And(HaveField("Name", "reactor"), HaveField("Fired", BeNumerically(">", 1)))))
	})

	It("supplies faults that are shrunk and told", func() {
		config := calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			result, err := mirror(ctx, c, w)
			if apierrors.IsForbidden(err) {
				err = nil
			}
			return result, err
		}, ownsConfigMaps))
		config.Reactors = quota
		finding := fails("missed-wakeup", config, sim.Apply(widget("w", "a")))
		Expect(finding.Faults).To(Equal(1))
		Expect(finding.Story).To(ContainElement(Satisfy(func(l reports.Line) bool { return l.Fault })))
	})
})

var _ = It("A lag ends even if it keeps an operator making a Lease that the garbage collector deletes", func() {
	w := widget("w", "a")
	config := calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, c, lease, func() error { return ctrl.SetControllerReference(w, lease, c.Scheme()) })
		return ctrl.Result{}, err
	}, func(b *builder.Builder) { b.Owns(&coordinationv1.Lease{}) }))
	passes(config, sim.Apply(w), sim.Settle(), sim.Fault(sim.FaultSpec{Type: "lag", Kind: "Widget", For: time.Second}), sim.Delete(w))
})
