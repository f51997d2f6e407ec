package sim_test

import (
	"context"
	"errors"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("As in production,", func() {
	DescribeTable("thirty requests of a plain process take", func(qps float32, want time.Duration) {
		var took log[time.Duration]
		passes(calmly(sim.Process("eager", func(ctx context.Context, config *rest.Config) error {
			if qps != 0 {
				config.QPS = qps
			}
			configMaps, began := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default"), time.Now()
			for range 30 {
				_, _ = configMaps.Get(ctx, "none", metav1.GetOptions{})
			}
			took.add(time.Since(began))
			<-ctx.Done()
			return nil
		})), sim.Advance(time.Minute))
		Expect(took.all()[0]).To(BeNumerically("~", want, time.Second))
	},
		Entry("four seconds at client-go's 5 a second, after a burst of 10", float32(0), 4*time.Second),
		Entry("no time if it lifts the limit", float32(-1), time.Duration(0)),
	)

	It("the rate limit hides no loop of writes", func() {
		Expect(fails("hot-loop", calmly(sim.Process("counts", func(ctx context.Context, config *rest.Config) error {
			configMaps, counter := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default"), configMap("counter")
			_, _ = configMaps.Create(ctx, counter, metav1.CreateOptions{})
			for i := 0; ctx.Err() == nil; i++ {
				counter.Data = map[string]string{"count": strconv.Itoa(i)}
				_, _ = configMaps.Update(ctx, counter, metav1.UpdateOptions{})
			}
			return nil
		})), sim.Settle()).Message).To(ContainSubstring("written without end"))
	})

	Describe("two controllers of one manager with one name", func() {
		twice := func(edit func(*builder.Builder), options ...sim.ManagerOption) sim.Config {
			return calmly(sim.Manager("twice", func(mgr ctrl.Manager) error {
				return errors.Join(widgetFunc(mirror).setup(mgr), widgetFunc(mirror).setup(mgr, edit))
			}, options...))
		}

		It("are refused", func(ctx SpecContext) {
			_, err := sim.Explore(ctx, twice(ownsConfigMaps), sim.Settle())
			Expect(err).To(MatchError(ContainSubstring("controller with name widget already exists")))
		})

		It("are accepted if the manager skips the validation", func() {
			passes(twice(ownsConfigMaps, func(o *ctrl.Options) { o.Controller.SkipNameValidation = ptr.To(true) }), sim.Settle())
		})

		It("are accepted if one of them does", func() {
			passes(twice(func(b *builder.Builder) { b.WithOptions(controller.Options{SkipNameValidation: ptr.To(true)}) }), sim.Settle())
		})
	})

	It("a raw source belongs to the controller that watches it", func() {
		nothing := reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil })
		broken := handler.TypedEnqueueRequestsFromMapFunc(func(context.Context, *corev1.ConfigMap) []ctrl.Request { panic("no owner") })
		finding := fails("panic", calmly(sim.Manager("raw", func(mgr ctrl.Manager) error {
			return errors.Join(
				ctrl.NewControllerManagedBy(mgr).Named("first").For(&corev1.Secret{}).Complete(nothing),
				ctrl.NewControllerManagedBy(mgr).Named("second").WatchesRawSource(source.Kind(mgr.GetCache(), &corev1.ConfigMap{}, broken)).Complete(nothing))
		})), sim.Apply(configMap("c")))
		Expect(finding.Message).To(HavePrefix("a handler of second, on the add of default/c"))
	})
})
