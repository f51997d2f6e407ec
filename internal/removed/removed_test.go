package removed

import "testing"

func TestOnlyWhatKubernetesHasRemovedCounts(t *testing.T) {
	for text, want := range map[string]bool{
		`no matches for kind "CronJob" in version "batch/v1beta1"`:                        true,
		`err="no matches for kind \"PodDisruptionBudget\" in version \"policy/v1beta1\""`: true,
		`no matches for kind "ResourceClaim" in version "resource.k8s.io/v1beta2"`:        false,
		`no matches for kind "CronJob" in version "batch.example.com/v1beta1"`:            false,
		`no matches for kind "CronJob" in version "batch/v1"`:                             false,
	} {
		if In(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
