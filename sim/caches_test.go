package sim_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("A manager's cache", func() {
	mirrorWith := func(option sim.ManagerOption) sim.Operator {
		return sim.Manager("widgets", func(mgr ctrl.Manager) error { return widgetFunc(mirror).setup(mgr, ownsConfigMaps) }, option)
	}

	Describe("of several namespaces", func() {
		namespaces := func(o *ctrl.Options) {
			o.Cache.DefaultNamespaces = map[string]cache.Config{"default": {}, "a": {}, "b": {}, "c": {}}
		}

		It("makes the same run of a seed each time", func() {
			config := configOf(mirrorWith(namespaces))
			config.SelfCheck = true
			passes(config, mirrorSteps()...)
		})

		DescribeTable("has its predicate named for what that drops", func(namespace string) {
			deaf := func(b *builder.Builder) {
				b.WithEventFilter(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld == e.ObjectNew }})
			}
			publishing := func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				return ctrl.Result{}, publish(ctx, c, w)
			}
			w := widget("w", "a")
			w.Namespace = namespace
			operator := sim.Manager("widgets", func(mgr ctrl.Manager) error { return widgetFunc(publishing).setup(mgr, deaf) }, namespaces)
			f := fails("missed-wakeup", calmly(operator),
				sim.Apply(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}), sim.Apply(w), sim.Settle(), sim.Patch(w, `{"spec":{"value":"b"}}`))
			Expect(f.Cause.Text).To(ContainSubstring("dropped the update of Widget " + namespace + "/w"))
		}, Entry(nil, "a"), Entry(nil, "b"))
	})

	It("is blocked while one object does not fit its Go type", func() {
		config := calmly(mirrorOperator())
		config.CRDs = []string{filepath.Join(GinkgoT().TempDir(), "loose.yaml")}
		Expect(os.WriteFile(config.CRDs[0], []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.`+apis.GroupVersion.Group+`}
spec:
  group: `+apis.GroupVersion.Group+`
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`), 0o600)).To(Succeed())
		w := widget("w", "a")
		spoil := sim.Patch(w, `{"spec":{"replicas":"many"}}`)
		config.EnableChecks = []string{"blocked-cache"}
		f := fails("blocked-cache", config, sim.Apply(w), sim.Settle(), spoil)
		Expect(f.Message).To(MatchRegexp(`filling its cache of each Widget goes on failing .*cannot unmarshal string .*spec.replicas`))
		passes(config, sim.Apply(w), sim.Settle(), spoil, sim.Patch(w, `{"spec":{"replicas":1}}`))
		config.EnableChecks, config.Ignore = nil, []sim.Ignore{{Check: "converged"}}
		passes(config, sim.Apply(w), sim.Settle(), spoil)
	})

	It("tells of an error of its transform", func() {
		picky := func(o *ctrl.Options) {
			o.Cache.DefaultTransform = func(obj any) (any, error) {
				if w, ok := obj.(*apis.Widget); ok && w.Spec.Value == "b" {
					return nil, errors.New("not that")
				}
				return obj, nil
			}
		}
		child := configMap("w")
		child.Data = map[string]string{"value": "b"}
		f := fails("converged", calmly(mirrorWith(picky)), append(mirrorSteps(), sim.Assert(child))...)
		Expect(f.Story).To(ContainElement(HaveField("Text", HaveSuffix("the transform of default/w fails: not that"))))
	})

	It("gets a note if it holds none of the objects that the steps apply", func() {
		elsewhere := func(o *ctrl.Options) { o.Cache.DefaultNamespaces = map[string]cache.Config{"kube-public": {}} }
		Expect(explore(calmly(mirrorWith(elsewhere)), mirrorSteps()...).Notes).To(ConsistOf(HavePrefix("No operator reconciled or wrote anything")))
	})

	It("gets a note if it is made without the hook", func() {
		bare := func(o *ctrl.Options) {
			o.NewCache = func(config *rest.Config, given cache.Options) (cache.Cache, error) {
				return cache.New(config, cache.Options{Scheme: given.Scheme, Mapper: given.Mapper, HTTPClient: given.HTTPClient})
			}
		}
		Expect(explore(calmly(mirrorWith(bare)), mirrorSteps()...).Notes).To(ConsistOf(HavePrefix("The cache of widgets, whose NewCache drops the NewInformer")))
	})
})
