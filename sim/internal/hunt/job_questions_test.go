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
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// startJob makes a Job under a name of its own, unless that is there.
func (p pass) startJob(ctx context.Context, suffix string, ttl *int32) error {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: "job-" + hash(p.app.GetName()) + "-" + suffix}}
	job.Spec.BackoffLimit, job.Spec.TTLSecondsAfterFinished = ptr.To[int32](0), ttl
	job.Spec.Template.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: "backup:1"}}}
	if err := ctrl.SetControllerReference(p.app, job, p.GetScheme()); err != nil || p.app.GetDeletionTimestamp() != nil {
		return err
	}
	return client.IgnoreAlreadyExists(p.GetClient().Create(ctx, job))
}

// backsUpHourly is from https://github.com/bitpoke/mysql-operator/issues/350. The buggy operator takes a failed Job for one that runs.
func backsUpHourly(ctx context.Context, p pass) (ctrl.Result, error) {
	jobs, age := &batchv1.JobList{}, time.Since(p.app.GetCreationTimestamp().Time)
	next := ctrl.Result{RequeueAfter: time.Hour - age%time.Hour}
	if err := p.GetClient().List(ctx, jobs); err != nil || slices.ContainsFunc(jobs.Items, func(job batchv1.Job) bool {
		return job.Status.Succeeded == 0 && (p.buggy || job.Status.Failed == 0)
	}) {
		return next, err
	}
	return next, p.startJob(ctx, fmt.Sprint(int(age.Hours())), nil)
}

var _ = It("A hunt asks about a schedule that stops after a failed Job", func() {
	stopped := ContainElement(about("stopped-schedule", "the operator starts no further Job"))
	Expect(reduction(backsUpHourly).hunt(true, 100, sim.OnlyFaults("pod-failure")).Questions).To(stopped)
	Expect(reduction(backsUpHourly).hunt(false, 100, sim.OnlyFaults("pod-failure")).Questions).NotTo(stopped)
})

var _ = It("A hunt asks about an earlier Job only if that has no time to live", func() {
	leftOver := func(ttl *int32) []string {
		return reduction(func(ctx context.Context, p pass) (ctrl.Result, error) {
			return ctrl.Result{}, p.startJob(ctx, hash(p.image()), ttl)
		}).huntWith("", false)
	}
	Expect(leftOver(nil)).To(ContainElement(ContainSubstring("is still there")))
	Expect(leftOver(ptr.To[int32](86400))).To(BeEmpty())
})

// takesNoJobForSuccess is from https://github.com/mariadb-operator/mariadb-operator/issues/1901.
func takesNoJobForSuccess(ctx context.Context, p pass) (ctrl.Result, error) {
	job := &batchv1.Job{}
	if p.phase() == "" {
		if err := p.runJob(ctx, job, "backup:1"); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, p.setPhase(ctx, true, "Running")
	}
	err := p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), job)
	if p.phase() != "Running" || err == nil && job.Status.Succeeded == 0 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, p.setPhase(ctx, err == nil || p.buggy, "Succeeded")
}

var _ = Describe("A stranger's deletion of a Job", func() {
	deletion := sim.Fault(sim.FaultSpec{Type: "tamper", Verb: "delete", Kind: "Job"})
	questions := func(buggy bool, after time.Duration) []reports.Finding {
		config := reduction(takesNoJobForSuccess).config(buggy, 1, sim.NoFaults())
		config.EnableChecks = []string{"unrepaired"}
		config.Pods = []sim.PodBehavior{{Outcome: sim.PodSucceed, After: time.Minute}}
		report, err := sim.Explore(context.Background(), config, sim.Apply(shop), sim.Advance(after), deletion)
		Expect(err).NotTo(HaveOccurred())
		return report.Questions
	}

	It("must not be taken for its success", func() {
		taken := ContainElement(about("unrepaired", "before it had finished, and App shop then says phase: Succeeded"))
		Expect(questions(true, 30*time.Second)).To(taken)
		Expect(questions(false, 30*time.Second)).NotTo(taken)
	})

	It("needs no repair once that has finished", func() {
		Expect(questions(true, 2*time.Minute)).NotTo(ContainElement(HaveField("Check", "unrepaired")))
	})
})

var _ = Describe("A hunt, of a Pod that runs once,", func() {
	evicted := about("unrepaired", "the kubelet evicted Pod shop")
	questions := func(polls bool) []reports.Finding {
		config := reduction(func(ctx context.Context, p pass) (result ctrl.Result, err error) {
			pod := &corev1.Pod{}
			err = p.ensure(ctx, pod, func() {
				if pod.ResourceVersion == "" {
					pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "task:1"}}
				}
			})
			if polls {
				result.RequeueAfter = time.Minute
			}
			return result, errors.Join(err, p.setPhase(ctx, pod.Status.Phase == corev1.PodFailed, "Failed"))
		}).config(false, 100, sim.OnlyFaults("pod-failure"))
		config.FailFast = false
		return hunt(config, shop).Questions
	}

	It("repeats its question about an eviction, though that run fails too", func() {
		Expect(questions(false)).To(ContainElement(And(evicted, HaveField("Repeatable", true))))
	})

	It("does not ask if its owner says that it has failed", func() {
		Expect(questions(true)).NotTo(ContainElement(evicted))
	})
})
