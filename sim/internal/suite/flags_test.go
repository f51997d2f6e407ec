package suite

import (
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

func TestOnlyFlagsThatMatterAreNamed(t *testing.T) {
	args := envtest.EmptyArguments().
		Set("feature-gates", "A=true").Set("v", "4").Enable("allow-privileged").Enable("watch-cache").
		Set("disable-admission-plugins", "ServiceAccount", "Priority").
		AsStrings(map[string][]string{"etcd-servers": {"http://127.0.0.1:1"}, "authorization-mode": {"RBAC"}})
	given := parseFlags(args)
	want := []string{"--disable-admission-plugins=Priority", "--feature-gates=A=true", "--watch-cache"}
	if got := given.unhonoured(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !given.disables("ServiceAccount") || given.disables("Service") {
		t.Errorf("misread the plugins in %q", args)
	}
}
