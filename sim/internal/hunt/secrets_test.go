package hunt_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
	hunts "github.com/reconsim/reconsim/sim/internal/hunt"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

var _ = Describe("A hunt's replay file", func() {
	It("takes the values of Secrets from the samples", func() {
		config := givesUpOnSecret.config(60)
		config.ReportDir = GinkgoT().TempDir()
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{"password": "hunter2"}}
		user := app(map[string]any{"image": "app:1", "secretName": "login"})
		found := hunt(config, secret, user).Findings[0]
		withheld := And(ContainSubstring("from the sample Secret login, stringData.password"), Not(ContainSubstring("hunter")))
		Expect(os.ReadFile(found.ReplayFile)).To(withheld)

		config.ReplayFile, config.ReportDir = found.ReplayFile, GinkgoT().TempDir()
		again := hunt(config, secret, user).Findings
		Expect(again).To(ConsistOf(HaveField("Check", found.Check)))
		Expect(os.ReadFile(again[0].ReplayFile)).To(withheld)
		Expect(sim.Hunt(context.Background(), config, user)).Error().To(MatchError(MatchRegexp(`replay\.json: steps.* the samples have no such one`)))
	})

	It("holds no variant of a value either, and gives each back", func() {
		var samples []*unstructured.Unstructured
		var steps []reports.ReplayStep
		for _, value := range []string{"hunter2", "https://hunter@example.com"} {
			sample := &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "Secret",
				"metadata":   map[string]any{"name": "login", "annotations": map[string]any{corev1.LastAppliedConfigAnnotation: "{" + value + "}"}},
				"stringData": map[string]any{"a": value}, "data": map[string]any{"b": base64.StdEncoding.EncodeToString([]byte(value))},
			}}
			samples = append(samples, sample)
			changes, _ := vary.Changes(nil, sample, nil)
			for _, c := range append(changes, vary.Metadata(sample, nil)...) {
				steps = append(steps, (&step.Step{Verb: step.Apply, Object: c.To}).Stored(),
					(&step.Step{Verb: step.Patch, Object: sample, Patch: step.PatchBetween(c.From, c.To)}).Stored())
			}
		}
		replay := &reports.Replay{Steps: slices.Clone(steps)}
		hunts.SecretsOf(samples).Withhold(&reports.Report{Questions: []reports.Finding{{Replay: replay}}})
		Expect(json.Marshal(replay)).To(And(ContainSubstring("login (2), data.b, variant 1"), Not(MatchRegexp("hunter|aHVudGVy|aHR0cHM6"))))
		Expect(hunts.SecretsOf(samples).Restore(replay)).To(Succeed())
		Expect(replay.Steps).To(Equal(steps))
	})
})
