package unserved

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestOnlyWhatKubernetesHasRemovedCounts(t *testing.T) {
	for text, want := range map[string]bool{
		`no matches for kind "CronJob" in version "batch/v1beta1"`:                        true,
		`err="no matches for kind \"PodDisruptionBudget\" in version \"policy/v1beta1\""`: true,
		`no matches for kind "ResourceClaim" in version "resource.k8s.io/v1beta2"`:        false,
		`no matches for kind "CronJob" in version "batch.example.com/v1beta1"`:            false,
		`no matches for kind "CronJob" in version "batch/v1"`:                             false,
	} {
		if Removed(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestAnErrorNamesAsMuchOfAKindAsItKnows(t *testing.T) {
	for text, want := range map[string][]schema.GroupVersionKind{
		`no matches for kind "Route" in version "route.openshift.io/v1"`:                   {{Group: "route.openshift.io", Version: "v1", Kind: "Route"}},
		`err="no matches for kind \"Issuer\" in group \"cert-manager.io\""`:                {{Group: "cert-manager.io", Kind: "Issuer"}},
		`unable to retrieve the complete list of server APIs: keda.sh/v1alpha1: not found`: {{Group: "keda.sh"}},
		`connection refused`: nil,
	} {
		if got := Kinds(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
