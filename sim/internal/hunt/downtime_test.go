//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

// members keeps three Pods that only the operator replaces, and a Service for those that have a role. It returns the Pods.
func (p pass) members(ctx context.Context, role labels.Set) ([]corev1.Pod, error) {
	set, service, own := &appsv1.StatefulSet{}, &corev1.Service{}, labels.Set{"app": hash(p.app.GetName())}
	var pods corev1.PodList
	err := errors.Join(
		p.ensure(ctx, service, func() {
			if service.ResourceVersion == "" {
				service.Spec.Selector, service.Spec.Ports = labels.Merge(own, role), []corev1.ServicePort{{Port: 80}}
			}
		}),
		p.ensure(ctx, set, func() {
			if set.Spec.Selector == nil {
				set.Spec.Selector, set.Spec.Template.Labels, set.Spec.Replicas = &metav1.LabelSelector{MatchLabels: own}, own, ptr.To[int32](3)
				set.Spec.UpdateStrategy.Type, set.Spec.Template.Spec.Containers = appsv1.OnDeleteStatefulSetStrategyType, []corev1.Container{{Name: "main"}}
			}
			set.Spec.Template.Spec.Containers[0].Image = p.image()
		}),
		p.GetAPIReader().List(ctx, &pods, client.InNamespace(p.app.GetNamespace()), client.MatchingLabels(own)),
	)
	return pods.Items, err
}

func serves(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// roll replaces the next Pod that has another image, if all are well or the buggy operator is rash.
func (p pass) roll(ctx context.Context, isRash func() bool) (ctrl.Result, error) {
	pods, err := p.members(ctx, nil)
	well := len(pods) == 3 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !serves(pod) })
	next := slices.IndexFunc(pods, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && pod.Spec.Containers[0].Image != p.image()
	})
	if err != nil || next < 0 || !well && serves(pods[next]) && (!p.buggy || !isRash()) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Delete(ctx, &pods[next]))
}

func stopsAllPods(ctx context.Context, p pass) (ctrl.Result, error) {
	return p.roll(ctx, func() bool { return true })
}

func rollsBlindly(ctx context.Context, p pass) (ctrl.Result, error) {
	return p.roll(ctx, func() bool {
		return p.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(p.app), &appsv1.StatefulSet{}) != nil
	})
}

func rollsPastRunningPods(ctx context.Context, p pass) (ctrl.Result, error) {
	_, err := p.roll(ctx, func() bool {
		pods, err := p.members(ctx, nil)
		return err == nil && slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodRunning && !serves(pod) && pod.DeletionTimestamp == nil
		})
	})
	return ctrl.Result{RequeueAfter: time.Minute}, err
}

func waitsForItsPrimary(ctx context.Context, p pass) (ctrl.Result, error) {
	pods, err := p.members(ctx, labels.Set{"primary": "true"})
	primary := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels["primary"] == "true" && (p.buggy || serves(pod)) })
	if primary < 0 {
		primary = slices.IndexFunc(pods, serves)
	}
	for i := range pods {
		if role := fmt.Sprint(i == primary); pods[i].Labels["primary"] != role {
			patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"primary":%q}}}`, role))
			err = errors.Join(err, client.IgnoreNotFound(p.GetClient().Patch(ctx, &pods[i], patch)))
		}
	}
	return ctrl.Result{}, err
}

var _ = It("The story of a downtime shows each Pod that goes", func() {
	questions := reduction(stopsAllPods).hunt(true, 40, sim.NoFaults()).Questions
	for _, pod := range []string{"shop-0", "shop-1", "shop-2"} {
		Expect(questions).To(ContainElement(And(HaveField("Check", "downtime"), HaveField("Story", ContainElement(HaveField("Text", ContainSubstring(pod)))))))
	}
})
