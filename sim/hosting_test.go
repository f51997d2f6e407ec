package sim_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("A hosted operator", func() {
	steps := append(mirrorSteps(), sim.Assert(configMap("w")))
	passesUnhooked := func(operator sim.Operator, why string) {
		GinkgoHelper()
		report := explore(configOf(operator), steps...)
		Expect(report.Verdict).To(Equal(reports.Passed), report.String())
		Expect(report.Notes).To(ConsistOf(ContainSubstring(why)))
	}

	It("may register its metrics at every start", func() {
		passes(calmly(sim.Manager("counts", func(mgr ctrl.Manager) error {
			metrics.Registry.MustRegister(prometheus.NewCounter(prometheus.CounterOpts{Name: "widgets_total"}))
			return widgetFunc(mirror).setup(mgr)
		})), steps...)
	})

	It("may warm its controllers up", func() {
		passes(configOf(widgets(mirror, ownsConfigMaps, func(b *builder.Builder) { b.WithOptions(controller.Options{EnableWarmup: ptr.To(true)}) })), steps...)
	})

	It("may have a second cache, and the report says so", func() {
		passesUnhooked(sim.Manager("two", func(mgr ctrl.Manager) error {
			other, err := cluster.New(mgr.GetConfig())
			if err != nil {
				return err
			}
			return errors.Join(mgr.Add(other), widgetFunc(mirror).setup(mgr, ownsConfigMaps))
		}), "A second cache of two is seen only through its requests")
	})

	It("may have an unmanaged controller, and the report says so", func() {
		passesUnhooked(sim.Manager("unmanaged", func(mgr ctrl.Manager) error {
			c, err := controller.NewUnmanaged("loose", controller.Options{Reconciler: widgetFunc(mirror).reconciler(mgr.GetClient())})
			if err != nil {
				return err
			}
			return errors.Join(
				c.Watch(source.Kind[client.Object](mgr.GetCache(), &apis.Widget{}, &handler.EnqueueRequestForObject{})),
				mgr.Add(manager.RunnableFunc(c.Start)),
			)
		}), "was not added to a manager")
	})

	It("may have a request type of its own, and the report says so", func() {
		passesUnhooked(sim.Manager("typed", func(mgr ctrl.Manager) error {
			inner := widgetFunc(mirror).reconciler(mgr.GetClient())
			names := handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []string { return []string{obj.GetName()} })
			return builder.TypedControllerManagedBy[string](mgr).Named("by-name").Watches(&apis.Widget{}, names).
				Complete(reconcile.TypedFunc[string](func(ctx context.Context, name string) (ctrl.Result, error) {
					return inner.Reconcile(ctx, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: "default", Name: name}})
				}))
		}), "by-name has a request type of its own")
	})

	It("may be a process that builds its own manager", func() {
		passesUnhooked(sim.Process("whole", func(ctx context.Context, config *rest.Config) error {
			mgr, err := ctrl.NewManager(config, ctrl.Options{Scheme: scheme, BaseContext: func() context.Context { return ctx }})
			if err != nil {
				return err
			}
			return errors.Join(widgetFunc(mirror).setup(mgr, ownsConfigMaps), mgr.Start(ctx))
		}), "was not added to a manager")
	})

	It("finds a handler on an empty cache synced at once, so that no race decides when its controller starts", func() {
		var synced log[bool]
		passes(calmly(sim.Manager("listens", func(mgr ctrl.Manager) error {
			return errors.Join(widgetFunc(mirror).setup(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
				secrets, err := mgr.GetCache().GetInformer(ctx, &corev1.Secret{})
				if err != nil {
					return err
				}
				added, err := secrets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{})
				synced.add(err == nil && added.HasSynced())
				return nil
			})))
		})), steps...)
		Expect(synced.all()).To(HaveEach(BeTrue()))
	})

	It("never hears of an object's versions out of order, whatever the seed", func() {
		seedRapid(GinkgoT())
		var backwards log[string]
		config := configOf(widgets(mirror, ownsConfigMaps, func(b *builder.Builder) {
			b.WithEventFilter(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
				old, _ := strconv.Atoi(e.ObjectOld.GetResourceVersion())
				if version, _ := strconv.Atoi(e.ObjectNew.GetResourceVersion()); version < old {
					backwards.add(e.ObjectNew.GetName())
				}
				return true
			}})
		}))
		config.Runs, config.SelfCheck = 2, true
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			config.Seed = rapid.Uint64Range(1, 1<<52).Draw(t, "seed")
			passes(config, steps...)
			Expect(backwards.all()).To(BeEmpty())
		})
	})
})

var _ = Describe("An operator's webhook", func() {
	// It labels each new ConfigMap with the value of the Widget "policy", which it asks the cluster for.
	operator := sim.Manager("hooks", func(mgr ctrl.Manager) error {
		mgr.GetWebhookServer().Register("/label", &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
			policy, obj := widget("policy", ""), &corev1.ConfigMap{}
			if err := errors.Join(mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(policy), policy), json.Unmarshal(request.Object.Raw, obj)); err != nil {
				return admission.Errored(http.StatusInternalServerError, err)
			}
			if obj.Name == "banned" {
				return admission.Denied("that name is banned")
			}
			obj.Labels = map[string]string{"policy": policy.Spec.Value}
			labelled, _ := json.Marshal(obj)
			return admission.PatchResponseFromRaw(request.Object.Raw, labelled)
		})})
		return widgetFunc(mirror).setup(mgr, ownsConfigMaps)
	})
	hooked := func(config sim.Config, failurePolicy string) sim.Config {
		config.Webhooks = []string{filepath.Join(GinkgoT().TempDir(), "webhooks.yaml")}
		Expect(os.WriteFile(config.Webhooks[0], []byte(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: labels}
webhooks:
- name: label.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: `+failurePolicy+`
  clientConfig: {service: {name: hooks, namespace: system, path: /label}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
`), 0o600)).To(Succeed())
		return config
	}
	labelled := func(name string) sim.Step {
		want := configMap(name)
		want.Labels = map[string]string{"policy": "strict"}
		return sim.Assert(want)
	}
	policy, crash := sim.Apply(widget("policy", "strict")), sim.Fault(sim.FaultSpec{Type: "crash", For: time.Minute})

	It("is called for the user's writes and for its own, under faults", func() {
		config := hooked(configOf(operator), "Fail")
		config.Runs = 30
		passes(config, policy, sim.Apply(configMap("mine")), labelled("mine"), labelled("policy"))
	})

	It("refuses a step, which is an error", func() {
		Expect(sim.Explore(context.Background(), hooked(calmly(operator), "Fail"), policy, sim.Apply(configMap("banned")))).
			Error().To(MatchError(ContainSubstring("that name is banned")))
	})

	It("holds a step up while the operator is down, if its policy is Fail", func() {
		passes(hooked(calmly(operator), "Fail"), policy, sim.Settle(), crash, sim.Apply(configMap("mine")), labelled("mine"))
	})

	It("is passed over while the operator is down, if its policy is Ignore", func() {
		fails("converged", hooked(calmly(operator), "Ignore"), policy, sim.Settle(), crash, sim.Apply(configMap("mine")), labelled("mine"))
	})
})
