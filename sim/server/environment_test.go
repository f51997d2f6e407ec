package server

import (
	"slices"
	"testing"

	"k8s.io/utils/ptr"
)

func TestOptionsThatCannotBeHonouredAreNamed(t *testing.T) {
	e := &Environment{BinaryAssetsDirectory: "bin", DownloadBinaryAssetsVersion: "v1.34.1"}
	if got := e.unhonoured(); got != nil {
		t.Errorf("got %q for options that change nothing", got)
	}
	e.UseExistingCluster = ptr.To(true)
	e.ControlPlane.GetAPIServer().Configure().Set("feature-gates", "A=true")
	if got, want := e.unhonoured(), []string{"UseExistingCluster", "the API server's flag --feature-gates=A=true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
