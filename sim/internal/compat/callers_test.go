package compat

import (
	"runtime"
	"testing"
)

func TestTheFirstLineIsTheOperators(t *testing.T) {
	helper := runtime.Frame{Function: "example.com/kit/patch.(*Helper).Patch", File: "/mod/example.com/kit@v1.2.0/patch/patch.go"}
	own := runtime.Frame{Function: "example.com/shop.(*R).Reconcile", File: "/src/shop/shop.go"}
	theirs := runtime.Frame{Function: "example.com/jobs.(*R).SetupWithManager", File: "/mod/example.com/jobs@v0.1.0/jobs.go"}
	for _, c := range []struct {
		calls []runtime.Frame
		want  runtime.Frame
	}{
		{[]runtime.Frame{helper, helper, own}, own},
		{[]runtime.Frame{own, helper, own}, own},
		{[]runtime.Frame{helper}, helper},
		{[]runtime.Frame{theirs, own}, theirs},
	} {
		if got := withoutHelpers(c.calls)[0]; got != c.want {
			t.Errorf("of %v the first is %v, want %v", c.calls, got, c.want)
		}
	}
}
