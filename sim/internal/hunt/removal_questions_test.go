//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

// prunesItsNamespace keeps a ServiceAccount in a Namespace that it makes. The buggy operator deletes the others there.
func prunesItsNamespace(ctx context.Context, p pass) (ctrl.Result, error) {
	c, accounts := p.GetClient(), &corev1.ServiceAccountList{}
	err := errors.Join(
		client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}})),
		client.IgnoreAlreadyExists(c.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "deployer"}})),
		c.List(ctx, accounts, client.InNamespace("team")))
	for _, account := range accounts.Items {
		if p.buggy && account.Name != "deployer" && account.Name != "default" {
			err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, &account)))
		}
	}
	return ctrl.Result{RequeueAfter: time.Minute}, err
}

// replacesItsConfig deletes its ConfigMap after an edit, and makes a new one. The buggy operator waits only five minutes for the old one to go.
func replacesItsConfig(ctx context.Context, p pass) (ctrl.Result, error) {
	config, failed := &corev1.ConfigMap{}, "FailedWith "+p.image()
	err := p.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(p.app), config)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return ctrl.Result{}, err
	case p.phase() == failed:
		return ctrl.Result{}, nil
	case config.DeletionTimestamp != nil && p.buggy && time.Since(config.DeletionTimestamp.Time) > 5*time.Minute:
		return ctrl.Result{}, p.setPhase(ctx, true, failed)
	case config.DeletionTimestamp != nil:
		return ctrl.Result{RequeueAfter: time.Minute}, nil
	case err == nil && config.Data["image"] != p.image():
		return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Delete(ctx, config))
	}
	return ctrl.Result{}, p.ensure(ctx, config, func() { config.Data = map[string]string{"image": p.image()} })
}

var _ = DescribeTable("A hunt asks about the deletions of an operator, and not about its fix,", func(r reduction, check, message string) {
	question := ContainElement(about(check, message))
	Expect(r.hunt(true, 80, sim.NoFaults()).Questions).To(question)
	fixed := r.hunt(false, 80, sim.NoFaults())
	Expect(fixed.Findings).To(BeEmpty())
	Expect(fixed.Questions).NotTo(question)
},
	Entry("in a Namespace that it made", prunesItsNamespace,
		"takeover", "app deleted the user's own ServiceAccount team/unrelated, which is in a Namespace that the operator made"),
	Entry("that take longer than its deadline", replacesItsConfig,
		"history", "while another tool's finalizer holds ConfigMap shop for 16 minutes"),
)
