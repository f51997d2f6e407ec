package hunt_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("A hunt of an operator that lacks a right", func() {
	allowing := func(verbs string) sim.Config {
		config, role := mergesSelector.config(60), filepath.Join(GinkgoT().TempDir(), "role.yaml")
		config.FailFast, config.RBAC = false, []string{role}
		Expect(os.WriteFile(role, []byte("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: apps}, rules: ["+
			"{apiGroups: [example.com], resources: ['*'], verbs: ['*']}, {apiGroups: [''], resources: [replicationcontrollers, secrets], verbs: "+verbs+"}]}"), 0o600)).To(Succeed())
		return config
	}

	curious := sim.Manager("platform", func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			_ = mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: "kube-system"}, &corev1.Namespace{})
			return nil
		}))
	})

	It("asks for a CRD whose lack the refusal would hide", func() {
		config, route := allowing("['*']"), app(nil)
		route.SetKind("Route")
		config.Operators = []sim.Operator{curious, reading(route)}
		Expect(sim.Hunt(context.Background(), config, shop)).Error().To(MatchError(ContainSubstring(`no matches for kind "Route"`)))
	})

	It("goes on if the operator works without it", func() {
		config := allowing("['*']")
		config.Operators = append(config.Operators, curious)
		Expect(hunt(config, shop).Findings).To(ConsistOf(about("forbidden", "may not get namespaces"), about("history", "nodeSelector")))
	})

	It("stops if the operator needs it", func() {
		report := hunt(allowing("[get, list, watch]"), shop)
		Expect(report.Findings).To(ConsistOf(about("forbidden", "may not create replicationcontrollers")))
		Expect(report.Notes).To(ContainElement(ContainSubstring("no other workload was tried")))
	})
})
