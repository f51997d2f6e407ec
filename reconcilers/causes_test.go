package reconcilers_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// A mend is the cause that a bug must get, with a line that it must name.
type mend struct {
	// kinds has several where different faults bring the bug out.
	kinds []string
	// code is on a line that the fix changes, or on the call that the fix puts its guard or
	// its new step before. It is empty where the cause is true, but names no such line.
	code string
}

func one(kind, code string) mend { return mend{[]string{kind}, code} }

var mends = map[string]mend{
	"duplicate-pods":         one("stale-read", "return r.scale(ctx, w, pods)"),
	"empty-cache-at-start":   one("stale-read", "r.Create(ctx, root)"),
	"double-create":          {[]string{"stale-read", "interrupted"}, "r.cloud.Create("},
	"tombstone":              one("tombstone", "obj.(*corev1.ConfigMap)"),
	"no-delete-handler":      one("predicate", "DeleteFunc:"),
	"filtered-first-pass":    one("predicate", "builder.WithPredicates(filters...)"),
	"filtered-deletion":      one("predicate", "matters := func"),
	"ignored-conflict":       one("dropped-error", "Status().Update(ctx, w)"),
	"timestamp-loop":         one("own-event", "Status().Update(ctx, w)"),
	"defaulted-fields":       one("fight", "return r.Update(ctx, want)"),
	"replaced-annotations":   one("fight", "controllerutil.CreateOrPatch("),
	"late-finalizer":         {[]string{"late-finalizer", "interrupted"}, "errors.Join(r.provision(ctx, w), hold(ctx, r, w))"},
	"interrupted-resize":     one("interrupted", "return r.growClaims(ctx, w, size)"),
	"inherited-expectations": one("memory", ""),
	"mutated-lister":         one("not-retried", "UpdateStatus(ctx, w,"),
	"forgotten-assignments":  one("memory", ""),
	"unearned-success":       one("refetch", "return r.markReady(ctx, current)"),
	"erased-finalizer":       one("overwrite", "r.Patch(ctx, w, patch)"),
	"missed-termination":     one("missed-termination", ""),
	"time-travel":            one("stale-read", "return r.Delete(ctx, set)"),
	"lost-deadline":          {},
	"recreated-children":     one("terminating-owner", "createIfMissing(ctx, mgr.GetClient(), newJob(w, index))"),
}

func TestBugsGetTheirCauses(t *testing.T) {
	NewWithT(t).Expect(mends).To(HaveLen(len(catalogue)))
	for _, b := range catalogue {
		t.Run(b.name, func(t *testing.T) {
			g, want := NewWithT(t), mends[b.name]
			for start := range uint64(*starts) {
				found := b.search(t, *first+1000*start)
				g.Expect(found.Story[len(found.Story)-1].Wrong).To(BeTrue())
				if want.kinds == nil {
					g.Expect(found.Cause).To(BeNil())
					continue
				}
				g.Expect(found.Cause).To(HaveField("Kind", BeElementOf(want.kinds)))
				g.Expect(strings.Contains(found.Cause.Text, "a pass takes over a second")).To(Equal(b.name == "timestamp-loop"))
				g.Expect(found.Cause.Sources).To(ContainElement(And(
					HaveField("File", HavePrefix("reconcilers/bugs/")), HaveField("Code", ContainSubstring(want.code)))))
			}
		})
	}
}
