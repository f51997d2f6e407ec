package check

import (
	"testing"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestAClaimIsToldByItsSpecAndNotByTheMarksOfItsBinding(t *testing.T) {
	f, _ := mostTellingOf(History, &Outcome{End: &Rest{}}, "a fresh install", []state.Difference{
		{Path: "metadata.annotations.pv.kubernetes.io/bind-completed", Is: "yes"},
		{Path: "metadata.annotations.volume.beta.kubernetes.io/storage-provisioner", Is: "disks"},
		{Path: "metadata.annotations.volume.kubernetes.io/storage-provisioner", Is: "disks"},
		{Path: "spec.storageClassName", Was: "fast", Is: "standard"},
	})
	if f.Field != "spec.storageClassName" {
		t.Errorf("the failure is about %s", f.Field)
	}
}

func TestAnAnnotationIsToldOnlyIfItsObjectDiffersInNothingElse(t *testing.T) {
	for want, other := range map[string]string{"subjects": "binding", "metadata.annotations.owner": "another"} {
		f, _ := mostTellingOf(History, &Outcome{End: &Rest{}}, "a fresh install", []state.Difference{
			{Object: trace.Ref{Name: "binding"}, Path: "metadata.annotations.owner", Is: "team"},
			{Object: trace.Ref{Name: other}, Path: "subjects", Is: "team"},
		})
		if f.Field != want {
			t.Errorf("the failure is about %s, want %s", f.Field, want)
		}
	}
}
