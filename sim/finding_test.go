package sim_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestTheTimelineIsInItsTrueOrder(t *testing.T) {
	g, found := NewWithT(t), firstFinding(t, noting(countSecrets, noWatch), lateSecret...)
	at := func(text string) int {
		return slices.IndexFunc(found.Timeline, func(m reports.Move) bool { return strings.HasPrefix(m.Text, text) })
	}
	update := at("updates ConfigMap note")
	g.Expect([]int{at("reads ConfigMap note from its cache"), update, at("the cache gets the event of the update"), at("gets the reply to its update")}).
		To(Satisfy(func(rows []int) bool { return rows[0] >= 0 && slices.IsSorted(rows) }))
	g.Expect(found.Timeline[update].Logs).To(HaveExactElements(
		MatchRegexp(`^Noting "want"="0"  \(cause_test.go:\d+\)$`), HavePrefix(`V(4) In detail "want"="0"`)))
	g.Expect(found.Story).To(ContainElement(And(HaveField("Move", update+1), HaveField("Logs", ConsistOf(`Noting "want"="0"`)))))
	g.Expect(found.Caches).To(ContainElement(reports.CachedObject{
		Move: update + 1, Cache: "operator", Object: "ConfigMap note", Cached: 1, Stored: 2, Diff: `+ data.value: "0"`,
	}))
	g.Expect(found.Diff).To(HavePrefix("--- found at rest\n+++ expected"))
}

func TestThePlotShowsWhatNeverGotReady(t *testing.T) {
	labels := map[string]string{"app": "note"}
	deployment := &appsv1.Deployment{ObjectMeta: noteMeta, Spec: appsv1.DeploymentSpec{
		Replicas: ptr.To[int32](3), Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}}},
	}}
	config := sim.Config{Seed: 1, Runs: 1, FailFast: true, Pods: []sim.PodBehavior{{Outcome: sim.PodNeverReady}}}
	g, found := NewWithT(t), firstFinding(t, config, sim.Apply(deployment), sim.Settle(), sim.Delete(deployment), sim.Assert(deployment))
	g.Expect(found.Series).To(ContainElement(And(HaveField("Field", "status.readyReplicas"),
		HaveField("Points", HaveExactElements(HaveField("Value", 0.0), HaveField("Gone", true))))))
	for _, s := range found.Series {
		for _, point := range s.Points {
			g.Expect(found.Timeline[point.Move-1].At).To(Equal(point.At), s.Field)
		}
	}
}

func TestAKnownFindingOutlastsAnEdit(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "known.json")
	absent := sim.Assert(&corev1.Secret{ObjectMeta: noteMeta})
	g.Expect(sim.Explore(t.Context(), sim.Config{Seed: 1, Runs: 1, WriteKnown: file}, absent)).To(HaveField("Verdict", reports.Passed))
	config := sim.Config{Seed: 7, Runs: 1, Known: file}
	g.Expect(sim.Explore(t.Context(), config, lateSecret[0], absent)).To(HaveField("Verdict", reports.Passed))
	g.Expect(sim.Explore(t.Context(), config, sim.Assert(&corev1.ConfigMap{ObjectMeta: noteMeta}))).To(HaveField("Verdict", reports.Failed))
}

func TestAReplayKeepsItsSeedAndStopsADebugger(t *testing.T) {
	g, config := NewWithT(t), noting(countSecrets, noWatch)
	if config.ReplayFile = os.Getenv("STOPPED_REPLAY"); config.ReplayFile != "" {
		firstFinding(t, config, lateSecret...)
		return
	}
	found := firstFinding(t, config, lateSecret...)
	config.ReplayFile = filepath.Join(t.TempDir(), "replay.json")
	g.Expect(found.Replay.Write(config.ReplayFile)).To(Succeed())
	g.Expect(sim.Explore(t.Context(), config, lateSecret...)).To(And(HaveField("Seed", found.Seed), HaveField("Findings", ConsistOf(HaveField("Seed", found.Seed)))))

	move := found.Story[1].Move
	child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), "STOPPED_REPLAY="+config.ReplayFile, fmt.Sprint("RECONSIM_BREAK=", move))
	output, err := child.CombinedOutput()
	g.Expect(err).To(HaveOccurred())
	g.Expect(string(output)).To(And(ContainSubstring("before move %d (configmap worker 1: updates ConfigMap note", move), ContainSubstring("SIGTRAP")))
}
