//go:build hunt

package hunt_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/sim"
)

// repairsNothing makes a Deployment with the server's defaults, and a Secret from stringData.
func repairsNothing(ctx context.Context, p pass) (ctrl.Result, error) {
	secret := &corev1.Secret{}
	return ctrl.Result{}, errors.Join(p.deploy(ctx, func(*corev1.Container) {}), p.ensure(ctx, secret, func() {
		if secret.ResourceVersion == "" {
			secret.StringData = map[string]string{"password": "hunter2"}
		}
	}))
}

var _ = It("A hunt's stranger edits only those fields of a child that the operator has sent", func() {
	unrepaired := func(field string) OmegaMatcher {
		return ContainElement(And(HaveField("Check", "unrepaired"), HaveField("Diff", ContainSubstring(field))))
	}
	Expect(reduction(repairsNothing).hunt(false, 120, sim.OnlyFaults("tamper")).Questions).To(And(
		unrepaired("containers[0].image"), unrepaired("data.password"), Not(unrepaired("spec.replicas")), Not(unrepaired("revisionHistoryLimit"))))
})
