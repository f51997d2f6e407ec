//go:build hunt

package hunt_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// growsItsClaim never shrinks it. The buggy operator keeps the first size.
func growsItsClaim(ctx context.Context, p pass) (ctrl.Result, error) {
	claim, size := &corev1.PersistentVolumeClaim{}, resource.MustParse("500Mi")
	if text, given, _ := unstructured.NestedString(p.app.Object, "spec", "storage"); given {
		size = resource.MustParse(text)
	}
	return ctrl.Result{}, p.ensure(ctx, claim, func() {
		if claim.ResourceVersion == "" || !p.buggy && size.Cmp(*claim.Spec.Resources.Requests.Storage()) > 0 {
			claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
			claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
		}
	})
}

// freezes leaves a suspended App as it is.
func freezes(ctx context.Context, p pass) (ctrl.Result, error) {
	if suspended, _, _ := unstructured.NestedBool(p.app.Object, "spec", "suspend"); suspended {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, errors.Join(p.ensure(ctx, &corev1.ConfigMap{}, func() {}), p.ensure(ctx, &corev1.ServiceAccount{}, func() {}), p.setPhase(ctx, true, "Ready"))
}

// tearsDown deletes the children of a suspended App. The buggy operator forgets one, and the fix is one that freezes.
func tearsDown(ctx context.Context, p pass) (ctrl.Result, error) {
	if suspended, _, _ := unstructured.NestedBool(p.app.Object, "spec", "suspend"); !suspended || !p.buggy {
		return freezes(ctx, p)
	}
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: p.app.GetName()}}
	return ctrl.Result{}, client.IgnoreNotFound(p.GetClient().Delete(ctx, config))
}

var _ = DescribeTable("A hunt asks about what an edit leaves as it was, unless that is usual,", func(r reduction, field, message string) {
	Expect(r.huntWith(field, true)).To(ContainElement(ContainSubstring(message)))
	Expect(r.huntWith(field, false)).To(BeEmpty())
},
	Entry("in a claim that does not grow", growsItsClaim, "storage: {type: string, pattern: '^[0-9]+Gi$'}", `storage of PersistentVolumeClaim shop is "500Mi", but "1Gi"`),
	Entry("in a suspension that deletes only some children", tearsDown, "suspend: {type: boolean}", "ServiceAccount shop is still there"),
)

// upgradesOnce notes each upgrade. The buggy operator skips one that it has noted before.
func upgradesOnce(ctx context.Context, p pass) (ctrl.Result, error) {
	config := &corev1.ConfigMap{}
	return ctrl.Result{}, p.ensure(ctx, config, func() {
		from, done := config.Data["image"], config.Annotations["example.com/upgrades"]
		if upgrade := from + ">" + p.image(); from != p.image() && (!p.buggy || !strings.Contains(done, upgrade)) {
			config.Data = map[string]string{"image": p.image()}
			metav1.SetMetaDataAnnotation(&config.ObjectMeta, "example.com/upgrades", done+" "+upgrade)
		}
	})
}

var _ = It("A hunt makes an upgrade again that was undone", func() {
	for _, buggy := range []bool{true, false} {
		config := reduction(upgradesOnce).config(buggy, 80, sim.NoFaults())
		config.Ignore = []sim.Ignore{{Check: "history", Field: "metadata.annotations"}}
		questions := ContainElement(about("history", `after editing spec.image back and forth, data.image of ConfigMap shop is "app:1"`))
		if !buggy {
			questions = Not(ContainElement(HaveField("Check", "history")))
		}
		Expect(hunt(config, shop).Questions).To(questions)
	}
})

// writesEachGrant is from https://github.com/projectcapsule/capsule/issues/283. The buggy operator writes two grants of one role in turn.
func writesEachGrant(ctx context.Context, p pass) (ctrl.Result, error) {
	grants, _, _ := unstructured.NestedSlice(p.app.Object, "spec", "grants")
	config, groups := &corev1.ConfigMap{}, map[string]string{}
	for _, grant := range grants {
		fields, _ := grant.(map[string]any)
		groups[fmt.Sprint(fields["role"])] = fmt.Sprint(fields["group"])
		if p.buggy {
			if err := p.ensure(ctx, config, func() { config.Data = labels.Merge(config.Data, groups) }); err != nil {
				return ctrl.Result{}, err
			}
		}
	}
	return ctrl.Result{}, p.ensure(ctx, config, func() { config.Data = groups })
}

var _ = It("A hunt asks about two items of a list that agree in what the operator takes for their key", func() {
	questions := func(buggy bool) []reports.Finding {
		const grants = "grants: {type: array, items: {type: object, required: [role, group], properties: {role: {type: string}, group: {type: string}}}}"
		config := reduction(writesEachGrant).configWith(grants, buggy)
		config.Runs = 150
		report := hunt(config, app(map[string]any{"image": "app:1", "grants": []any{map[string]any{"role": "view", "group": "staff"}}}))
		Expect(report.Findings).To(BeEmpty())
		return report.Questions
	}
	loop := ContainElement(about("hot-loop", "spec.grants"))
	Expect(questions(true)).To(loop)
	Expect(questions(false)).NotTo(loop)
})
