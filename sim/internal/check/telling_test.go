package check

import (
	"testing"

	"github.com/reconsim/reconsim/sim/internal/state"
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
