package trace

import (
	"slices"
	"testing"
)

func TestThePodsOfOneWorkloadShareARemark(t *testing.T) {
	r := Remarks{Refused: []string{"a", "b", "db-1:80"}, Called: map[string]string{"a": "port 80 of Pod default/db-0", "b": "port 80 of Pod default/db-1-12"}}
	want := []string{"The operator was refused port 80 of Pod default/db-*, which is not simulated.", "The operator was refused db-1:80, which is not simulated."}
	if got := slices.Compact(r.Lines()); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
