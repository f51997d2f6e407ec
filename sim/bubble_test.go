package sim_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

// These are the habits of every operator that would hang or crash a naive bubble.
var _ = Describe("A run withstands", func() {
	w := widget("w", "a")

	It("HandleError, whose throttle holds the real time", func() {
		var took log[time.Duration]
		passes(calmly(widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) {
			began := time.Now()
			utilruntime.HandleError(errors.New("first"))
			utilruntime.HandleError(errors.New("second"))
			took.add(time.Since(began))
			return ctrl.Result{}, nil
		})), sim.Apply(w))
		Expect(took.all()).To(HaveEach(BeZero()))
	})

	It("discovery from several goroutines, under the mapper's mutex", func() {
		var answers log[error]
		passes(calmly(sim.Manager("maps", func(mgr ctrl.Manager) error {
			var group sync.WaitGroup
			for _, resource := range []string{"widgets", "webapps", "workerpools"} {
				group.Go(func() {
					_, err := mgr.GetRESTMapper().KindFor(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: resource})
					answers.add(err)
				})
			}
			group.Wait()
			return nil
		})))
		Expect(answers.all()).To(HaveEach(Succeed()))
	})

	It("two managers whose controllers have one name", func() {
		setup := func(mgr ctrl.Manager) error { return widgetFunc(mirror).setup(mgr, ownsConfigMaps) }
		passes(configOf(sim.Manager("first", setup), sim.Manager("second", setup)), mirrorSteps()...)
	})

	It("metrics, health, pprof and webhook listeners, by opening none", func() {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		defer taken.Close()
		address := taken.Addr().(*net.TCPAddr)
		passes(calmly(sim.Manager("listens", func(mgr ctrl.Manager) error {
			mgr.GetWebhookServer().Register("/hook", http.NotFoundHandler())
			return errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), widgetFunc(mirror).setup(mgr))
		}, func(o *ctrl.Options) {
			o.Metrics.BindAddress, o.HealthProbeBindAddress, o.PprofBindAddress = address.String(), address.String(), address.String()
			o.WebhookServer = webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: address.Port})
		})), sim.Apply(w), sim.Assert(configMap("w")))
	})

	Describe("a manager with an index, before its caches have synced,", func() {
		indexed := sim.Manager("indexed", func(mgr ctrl.Manager) error {
			err := mgr.GetFieldIndexer().IndexField(context.Background(), &apis.Widget{}, "spec.value", func(obj client.Object) []string {
				return []string{obj.(*apis.Widget).Spec.Value}
			})
			return errors.Join(err, widgetFunc(mirror).setup(mgr))
		})

		It("being crashed", func() {
			report := passes(calmly(indexed), sim.Fault(sim.FaultSpec{Type: "crash"}), sim.Apply(w))
			Expect(report.Explored.Faults).To(ContainElement(And(HaveField("Name", "crash"), HaveField("Fired", 1))))
		})

		It("at the end of a run", func() {
			config := calmly(indexed)
			config.Invariants = []sim.Condition{func(context.Context, client.Reader) error { return errors.New("at once") }}
			fails("invariant", config, sim.Advance(0), sim.Apply(w))
		})
	})

	It("goroutines of a crashed process that go on writing, with a lock held", func() {
		var lock sync.Mutex
		var writers log[int]
		starts := 0
		config := calmly(sim.Process("stubborn", func(ctx context.Context, config *rest.Config) error {
			starts++
			go func(start int) {
				for configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default"); ; time.Sleep(time.Minute) {
					func() {
						lock.Lock()
						defer lock.Unlock()
						if _, err := configMaps.Update(context.Background(), configMap("shared"), metav1.UpdateOptions{}); err == nil {
							writers.add(start)
						}
					}()
				}
			}(starts)
			<-ctx.Done()
			return nil
		}))
		config.BeforeRun = func() { starts = 0; writers.reset() }
		passes(config, sim.Apply(configMap("shared")), sim.Advance(3*time.Minute), sim.Fault(sim.FaultSpec{Type: "crash", Verb: "update"}))
		Expect(writers.all()).To(ContainElements(1, 2))
		Expect(slices.IsSorted(writers.all())).To(BeTrue(), "a dead process wrote: %v", writers.all())
	})

	It("goroutines that are left at the end, as an event broadcaster's are", func() {
		passes(configOf(sim.Process("leaks", func(ctx context.Context, _ *rest.Config) error {
			record.NewBroadcaster().StartEventWatcher(func(*corev1.Event) {})
			go func() { select {} }()
			<-ctx.Done()
			return nil
		})), sim.Apply(w))
	})

	It("a panic in Reconcile, which controller-runtime swallows", func() {
		finding := fails("panic", configOf(widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) { panic("out of widgets") })), sim.Apply(w))
		Expect(finding.Message).To(MatchRegexp(`^widget's reconcile of default/w panicked in .*bubble_test.go:\d+\): out of widgets$`))
		Expect(finding.Stack).To(ContainSubstring("bubble_test.go"))
		Expect(finding.Story[len(finding.Story)-1]).To(And(HaveField("Actor", "widget reconcile 1"), HaveField("Text", HavePrefix("panics in "))))
	})

	It("a panic in a map function", func() {
		Expect(fails("panic", configOf(widgets(mirror, func(b *builder.Builder) {
			b.Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { panic("no owner") }))
		})), sim.Apply(w)).Message).To(ContainSubstring("no owner"))
	})

	It("a panic in the handler of a plain informer", func() {
		Expect(fails("panic", configOf(sim.Process("plain", func(ctx context.Context, config *rest.Config) error {
			informer := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(config), 0).Core().V1().Secrets().Informer()
			_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(any) { panic("unexpected") }})
			informer.RunWithContext(ctx)
			return err
		})), sim.Apply(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s"}})).Message).To(ContainSubstring("unexpected"))
	})

	It("a reconcile that sleeps for longer than the quiet period", func() {
		passes(configOf(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			time.Sleep(20 * time.Minute)
			return mirror(ctx, c, w)
		})), sim.Apply(w), sim.Assert(configMap("w")))
	})

	It("code that looks at the date", func() {
		var years log[int]
		passes(calmly(), sim.Do("look", func(context.Context, client.Client) error {
			years.add(time.Now().Year())
			return nil
		}))
		Expect(years.all()).To(HaveEach(BeNumerically(">=", 2026)))
	})

	It("a panic in a step, which reaches the caller", func() {
		Expect(func() {
			explore(calmly(), sim.Do("fail", func(context.Context, client.Client) error { panic("from the step") }))
		}).To(PanicWith("from the step"))
	})

	It("a context from outside the bubble", func(ctx SpecContext) {
		config := calmly(sim.Manager("outside", func(mgr ctrl.Manager) error { return widgetFunc(mirror).setup(mgr) },
			func(o *ctrl.Options) { o.BaseContext = func() context.Context { return ctx } }))
		Expect(sim.Explore(ctx, config, mirrorSteps()...)).To(HaveField("Verdict", BeEquivalentTo("passed")))
	})

	It("ten hours of RequeueAfter, in virtual time", func() {
		var waited log[time.Duration]
		passes(calmly(widgets(func(_ context.Context, _ client.Client, w *apis.Widget) (ctrl.Result, error) {
			waited.add(time.Since(w.CreationTimestamp.Time))
			return ctrl.Result{RequeueAfter: 10 * time.Hour}, nil
		})), sim.Apply(w), sim.Advance(11*time.Hour))
		Expect(waited.all()).To(ContainElement(BeNumerically("~", 10*time.Hour, time.Minute)))
	})
})
