//go:build hunt

package hunt_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// configWith gives Apps one more field.
func (r reduction) configWith(field string, buggy bool) sim.Config {
	text, err := os.ReadFile("testdata/apps.yaml")
	Expect(err).NotTo(HaveOccurred())
	config := r.config(buggy, 60, sim.NoFaults())
	config.CRDs = []string{filepath.Join(GinkgoT().TempDir(), "apps.yaml")}
	Expect(os.WriteFile(config.CRDs[0], []byte(strings.Replace(string(text), "secretName: {type: string}", field, 1)), 0o600)).To(Succeed()) //nolint:gosec // The path is the test's own.
	return config
}

// huntWith returns the questions of the check history, for Apps with one more field.
func (r reduction) huntWith(field string, buggy bool) (questions []string) {
	report := hunt(r.configWith(field, buggy), shop)
	Expect(report.Findings).To(BeEmpty())
	for _, q := range report.Questions {
		if q.Check == "history" {
			questions = append(questions, q.Message)
		}
	}
	return questions
}

// note keeps a value in the App's ConfigMap. The buggy operator never updates that.
func (p pass) note(ctx context.Context, value any) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	return ctrl.Result{}, p.ensure(ctx, config, func() {
		if !p.buggy || config.Data == nil {
			config.Data = map[string]string{"value": fmt.Sprint(value)}
		}
	})
}

func notesLimits(ctx context.Context, p pass) (ctrl.Result, error) {
	limits, _, _ := unstructured.NestedMap(p.app.Object, "spec", "limits")
	return p.note(ctx, limits)
}

// awaitsCredentials does nothing while the Secret that an App names is missing. The buggy operator looks for that only at first.
func awaitsCredentials(ctx context.Context, p pass) (ctrl.Result, error) {
	name, _, _ := unstructured.NestedString(p.app.Object, "spec", "credentialsName")
	has := func(name string, object client.Object) bool {
		return p.GetClient().Get(ctx, client.ObjectKey{Namespace: p.app.GetNamespace(), Name: name}, object) == nil
	}
	if p.buggy && has(p.app.GetName(), &corev1.ConfigMap{}) || name != "" && !has(name, &corev1.Secret{}) {
		return ctrl.Result{}, nil
	}
	return p.note(ctx, name)
}

// makesAnAccount makes the one that an App names. The buggy operator does so only for a new App.
func makesAnAccount(ctx context.Context, p pass) (ctrl.Result, error) {
	account := &corev1.ServiceAccount{}
	account.Namespace = p.app.GetNamespace()
	account.Name, _, _ = unstructured.NestedString(p.app.Object, "spec", "accountName")
	if account.Name == "" || p.GetClient().Get(ctx, client.ObjectKeyFromObject(account), account) == nil || p.buggy && p.app.GetGeneration() > 1 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(p.GetClient().Create(ctx, account))
}

var _ = It("A hunt asks about a child that the operator looks for after an edit, and does not make", func() {
	Expect(reduction(makesAnAccount).huntWith("accountName: {type: string}", true)).To(ContainElement(ContainSubstring("ServiceAccount alpha is missing")))
})

var _ = DescribeTable("A hunt asks about the history of an operator, and not about its fix,", func(r reduction, field, message string) {
	Expect(r.huntWith(field, false)).To(BeEmpty())
	Expect(r.huntWith(field, true)).To(ContainElement(ContainSubstring(message)))
},
	Entry("when an edit merges with a default", notesLimits,
		"limits: {type: object, additionalProperties: {type: string}, default: {cpu: '1'}}", `"map[cpu:1]", but "map[cpu:1 memory:1Gi]"`),
	Entry("when an edit names a Secret that is not there", awaitsCredentials, "credentialsName: {type: string}", "ConfigMap shop is still there"),
)

// worksDaily says that it is ready. The buggy operator never comes back to do more.
func worksDaily(ctx context.Context, p pass) (ctrl.Result, error) {
	if err := p.setPhase(ctx, true, "Ready"); err != nil || p.buggy {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: 24 * time.Hour}, nil
}

func onlyReads(context.Context, pass) (ctrl.Result, error) { return ctrl.Result{}, nil }

var _ = DescribeTable("A hunt says that an operator did nothing, and then asks about no field,", func(r reduction, buggy, idle bool) {
	note, question := ContainElement(HavePrefix("The operator did nothing")), ContainElement(HaveField("Check", "no-effect"))
	if idle {
		question = Not(question)
	} else {
		note = Not(note)
	}
	Expect(r.hunt(buggy, 30, sim.NoFaults())).To(And(HaveField("Verdict", reports.Passed), HaveField("Notes", note), HaveField("Questions", question)))
},
	Entry("if it only reads", onlyReads, false, true),
	Entry("if it waits for tomorrow", worksDaily, false, true),
	Entry("but not if a status is all its work", worksDaily, true, false),
)

// tidiesLater deletes an App's earlier ConfigMaps by a timer that cannot be seen. After an edit with a slow update, it leaves its last phase to that timer too.
func tidiesLater() reduction {
	var slow sync.Map
	return func(ctx context.Context, p pass) (ctrl.Result, error) {
		config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: "of-" + hash(p.image())}}
		if p.app.GetDeletionTimestamp() == nil && ctrl.SetControllerReference(p.app, config, p.GetScheme()) == nil && p.GetClient().Create(ctx, config) == nil {
			timer := time.AfterFunc(50*time.Minute, func() {
				if p.GetClient().Get(ctx, client.ObjectKeyFromObject(p.app), p.app) == nil && p.setPhase(ctx, true, p.image()) == nil && config.Name != "of-"+hash(p.image()) {
					_ = p.GetClient().Delete(ctx, config)
				}
			})
			context.AfterFunc(ctx, func() { timer.Stop() })
		}
		if _, waits := slow.Load(p.Manager); waits {
			return ctrl.Result{}, nil
		}
		began := time.Now()
		err := p.setPhase(ctx, strings.HasSuffix(p.phase(), p.image()), p.image())
		if time.Since(began) > time.Second/2 && p.image() == "app:2" && p.app.GetGeneration() > 1 {
			slow.Store(p.Manager, true)
		}
		return ctrl.Result{}, err
	}
}

var _ = It("A hunt asks nothing that its replay, which waits longer, would not", func() {
	report := tidiesLater().hunt(false, 40, sim.NoFaults())
	Expect(report.Findings).To(BeEmpty())
	Expect(report.Questions).NotTo(ContainElement(HaveField("Repeatable", false)))
})
