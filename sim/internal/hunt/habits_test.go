//go:build hunt

package hunt_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var login = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{"password": "hunter2"}}

var _ = Describe("A hunt", func() {
	DescribeTable("finds an operator that", func(h habit, finding OmegaMatcher, samples ...client.Object) {
		Expect(hunt(h.config(100), samples...).Findings).To(ConsistOf(finding))
	},
		Entry(string(awaitsRollout), awaitsRollout, about("history", "app:never-ready"), shop),
		Entry(string(assumesSelector), assumesSelector, about("panic", "interface conversion"),
			app(map[string]any{"image": "app:1", "nodeSelector": map[string]any{"kubernetes.io/os": "linux"}})),
		Entry(string(givesUpOnSecret), givesUpOnSecret, about("missed-wakeup", "created ReplicationController shop"),
			login, app(map[string]any{"image": "app:1", "secretName": "login"})),
	)

	DescribeTable("only asks about an operator that", func(h habit, question OmegaMatcher) {
		report := hunt(h.config(120), shop)
		Expect(report.Verdict).To(Equal(reports.Passed))
		Expect(report.Questions).To(ContainElement(question))
	},
		Entry(string(ignoresSelector), ignoresSelector, And(about("no-effect", "spec.nodeSelector"), HaveField("Accept", "ignore: [{check: no-effect, field: spec.nodeSelector, kind: App}]"))),
		Entry(string(givesUpOnSecret)+", which was not given", givesUpOnSecret, about("missed-wakeup", "after the late arrival of Secret users-own")),
		Entry(string(sharesLabels), sharesLabels, about("interference", "also selects the Pods of App shop-b")),
		Entry(string(sharesOneChild), sharesOneChild, about("interference", "without App shop")),
	)

	It("groups questions under a rule that accepts them", func() {
		config := createsOnce.config(50)
		questions := hunt(config, shop).Questions
		Expect(questions).To(ConsistOf(And(
			about("history", "after editing spec.image, "), about("history", "more like it: spec.nodeSelector, spec.secretName"),
			HaveField("Accept", "ignore: [{check: history, field: spec.template.spec, kind: ReplicationController}]"),
		)))
		config.Ignore = []sim.Ignore{{Check: "history", Kind: "ReplicationController", Field: "spec.template.spec"}}
		Expect(hunt(config, shop).Questions).To(BeEmpty())
	})

	It("holds an error that its own value caused against nobody", func() {
		report := hunt(refusesSelectors.config(50), shop)
		Expect(report.Findings).To(BeEmpty())
		Expect(report.Questions).To(BeEmpty())
	})
})
