package reports_test

import (
	"time"

	"github.com/reconsim/reconsim/reports"
)

// explained returns a report whose finding has a cause, source lines, a passing run and caches.
func explained() *reports.Report {
	list := reports.Source{File: "internal/shop/pods.go", Line: 41, Function: "shop.(*Reconciler).pods", Code: "err := r.List(ctx, &pods)"}
	create := reports.Source{File: "internal/shop/pods.go", Line: 58, Function: "shop.(*Reconciler).scale", Code: "err := r.Create(ctx, pod)"}
	caller := reports.Source{File: "internal/shop/controller.go", Line: 30, Function: "shop.(*Reconciler).Reconcile"}
	f := staleRead()
	f.Source, f.Rerun = create, "reconsim run {}"
	f.Diff = "--- expected, as in every undisturbed run\n+++ in this run\n+Pod default/shop-9qv4d"
	f.Cause = &reports.Cause{
		Kind: "stale-read", Text: "The create at pods.go:58 rests on the read at pods.go:41, which lacked Pod shop-x7k2p.",
		Confirmed: "without the lag", Sources: []reports.Source{create, list},
	}
	f.Story[1].Source, f.Story[1].Move = create, 3
	f.Story[3].Text, f.Story[3].Source = "lists Pods from a cache that lacks shop-x7k2p", list
	f.Story = append(f.Story,
		reports.Line{At: 61001 * ms, Actor: "webapp", Text: "creates Pod shop-9qv4d", Source: create},
		reports.Line{At: 6 * time.Minute, Actor: "check", Text: "WebApp shop ends with 2 Pods", Wrong: true})
	f.Passing = &reports.PassingRun{Change: "without the lag", From: 2, Story: []reports.Line{
		{At: 5 * ms, Actor: "Pod informer", Text: "gets the new Pod shop-x7k2p"},
	}}
	f.Timeline[2].Stack = []reports.Source{create, caller}
	f.Timeline[2].Logs = append(f.Timeline[2].Logs, "V(4) built the template")
	f.Caches = []reports.CachedObject{
		{Move: 2, Cache: "webapp", Object: "WebApp shop", Cached: 1, Stored: 1},
		{Move: 4, Cache: "webapp", Object: "Pod shop-x7k2p", Stored: 1, Diff: "+ spec.nodeName: a"},
		{Move: 7, Cache: "webapp", Object: "Pod shop-x7k2p", Cached: 1, Stored: 1},
	}
	r := campaign("scale-up", 200)
	r.Findings = []reports.Finding{f}
	r.Conclude()
	return r
}
