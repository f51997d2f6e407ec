package sim_test

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

func followsPointer(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	return fmt.Sprint(*note.Immutable)
}

func writesMap(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	annotations := note.DeepCopy().GetAnnotations()
	annotations["seen"] = "yes"
	return ""
}

func indexesList(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	return note.ObjectMeta.Finalizers[0]
}

func pathOf(probe *corev1.Probe) string { return probe.HTTPGet.Path }

func passesPointerOn(ctx context.Context, c client.Client, _ *corev1.ConfigMap) (paths string) {
	var pods corev1.PodList
	_ = c.List(ctx, &pods)
	for _, pod := range pods.Items {
		paths += pathOf(pod.Spec.Containers[0].ReadinessProbe)
	}
	return paths
}

func catchesItself(ctx context.Context, c client.Client, note *corev1.ConfigMap) string {
	defer func() {
		if value := recover(); value != nil {
			for _, handle := range utilruntime.PanicHandlers {
				handle(ctx, value)
			}
		}
	}()
	return followsPointer(ctx, c, note)
}

func writesOwnMap(context.Context, client.Client, *corev1.ConfigMap) string {
	secret := &corev1.Secret{}
	secret.Data["key"] = nil
	return ""
}

func guardsTheField(_ context.Context, _ client.Client, note *corev1.ConfigMap) string {
	settings := map[string]*bool{}
	return fmt.Sprint(note.Immutable != nil && *note.Immutable || *settings["frozen"])
}

func TestAPanicNamesTheUnsetField(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: noteMeta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}}
	for name, c := range map[string]struct {
		value      func(context.Context, client.Client, *corev1.ConfigMap) string
		text, code string
	}{
		"a pointer":                {followsPointer, `^The read at cause_test.go:\d+ gave ConfigMap note with no immutable, and .* follows that nil pointer\.$`, "*note.Immutable"},
		"a map through a variable": {writesMap, `with no metadata.annotations, and .* nil map`, `annotations["seen"]`},
		"a list":                   {indexesList, `with no metadata.finalizers, and .* empty list`, "Finalizers[0]"},
		"an argument from a list":  {passesPointerOn, `^The list at .* gave Pod note with no spec.containers\[0\].readinessProbe,`, "probe.HTTPGet"},
		"a panic that is caught":   {catchesItself, `with no immutable`, "*note.Immutable"},
		"another kind's field":     {writesOwnMap, "", `secret.Data["key"]`},
		"a field that is tested":   {guardsTheField, "", "*settings["},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			f := firstFinding(t, noting(c.value, noWatch), sim.Apply(pod), sim.Settle(), lateSecret[0])
			g.Expect(f.Message).To(ContainSubstring("cause_panic_test.go:%d)", f.Source.Line))
			g.Expect(f.Source.Code).To(ContainSubstring(c.code))
			if c.text == "" {
				g.Expect(f.Cause).To(BeNil())
			} else {
				g.Expect(f.Cause).To(And(HaveField("Kind", "unset-field"), HaveField("Text", MatchRegexp(c.text))))
			}
		})
	}
}
