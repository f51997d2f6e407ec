package reports_test

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/reconsim/reconsim/reports"
)

const ms = time.Millisecond

// sample returns a report with one scenario for each way that a campaign can end.
func sample() *reports.Report {
	wasteful := campaign("wasteful", 100)
	wasteful.Warnings = []reports.Finding{{Check: "no-op-write", Message: "webapp updates Service shop with no change", Seed: 41, Count: 100}}
	wasteful.Notes = []string{"the controller \"sync\" has a request type of its own, so its reconciles are not moves"}

	expected := campaign("known-bug", 100)
	expected.Expect = []string{"stuck-deletion"}
	expected.Findings = []reports.Finding{{Check: "stuck-deletion", Message: "WebApp shop is still terminating", Seed: 41, Undisturbed: true}}

	endless := campaign("endless", 100)
	endless.Unfinished = []reports.Finding{{Check: "budget", Message: "the run did not come to rest in 50,000 moves", Seed: 77, Count: 2}}

	all := []*reports.Report{campaign("create", 1200), wasteful, failed(), expected, endless}
	for _, r := range all {
		r.Conclude()
	}
	return reports.Collect(all...)
}

func campaign(name string, runs int) *reports.Report {
	r := &reports.Report{Name: name, Runs: runs, Seed: 41, Mode: "standard", GoVersion: "go1.25.0"}
	for i := range uint64(runs) {
		r.Digest = reports.AddDigest(r.Digest, r.Seed+i, i)
		r.Explored.Schedules.Add(i % 20)
		r.Explored.EndStates.Add(i % 2)
		r.Explored.Converge.Add(40 * ms << (i % 7 * (i % 3)))
	}
	r.Explored.Moves, r.Explored.Undisturbed = 214*runs, 6
	r.Explored.AddFault(reports.FaultCount{Name: "lag", Enabled: runs, Fired: 3 * runs})
	r.Explored.AddFault(reports.FaultCount{Name: "crash", Enabled: runs / 2, Fired: runs / 3})
	r.Explored.AddFault(reports.FaultCount{Name: "conflict", Enabled: runs / 2})
	r.Explored.AddController(reports.ControllerCount{Name: "webapp", Reconciles: 31 * runs, Writes: 9 * runs})
	return r
}

func failed() *reports.Report {
	r := campaign("scale-up", 200)
	r.Findings = []reports.Finding{staleRead(), {
		Check: "panic", Message: "webapp panicked: assignment to entry in nil map", Seed: 90, Count: 1,
		Stack:           "main.(*Reconciler).label(...)\n\tcontroller.go:88",
		FirstDifference: "move 12 was \"create Pod shop-b\", and is now \"create Pod shop-a\"",
	}}
	r.Conclude()
	return r
}

func staleRead() reports.Finding {
	return reports.Finding{
		Check: "divergence", Message: "WebApp shop ends with 2 Pods, and with 1 in every undisturbed run",
		Seed: 57, Key: "divergence Pod", Count: 12, Faults: 1, Repeatable: true,
		Repeat: "reconsim run scale-up.yaml --seed 57 --runs 1",
		Diff:   " Pod default/shop-x7k2p\n+Pod default/shop-9qv4d",
		Story: []reports.Line{
			{Actor: "user", Text: "applies WebApp shop"},
			{At: 4 * ms, Actor: "webapp", Text: "creates Pod shop-x7k2p", Logs: []string{"scaling up have=0 want=1"}},
			{At: 5 * ms, Actor: "Pod informer", Text: "is held back for 61s", Fault: true},
			{At: 61 * time.Second, Actor: "webapp", Text: "lists Pods from a cache at version 4 of 7\nand creates Pod shop-9qv4d", Stale: true},
		},
		Timeline: []reports.Move{
			{Lane: "user", Text: "applies WebApp shop", Object: "WebApp default/shop", Diff: "+spec:\n+  replicas: 1"},
			{At: 2 * ms, Lane: "WebApp informer", Text: "delivers the add of shop", Object: "WebApp default/shop"},
			{At: 4 * ms, Lane: "webapp worker 1", Text: "creates Pod shop-x7k2p", Logs: []string{"scaling up have=0 want=1"}},
			{At: 4 * ms, Lane: "API server", Text: "stores Pod shop-x7k2p", Object: "Pod default/shop-x7k2p", Diff: "+metadata:\n+  name: shop-x7k2p"},
			{At: 5 * ms, Lane: "Pod informer", Text: "is held back for 61s", Fault: true},
			{At: 61 * time.Second, Lane: "webapp worker 1", Text: "lists Pods from a cache at version 4 of 7", Stale: true},
			{At: 61002 * ms, Lane: "API server", Text: "stores the status of WebApp shop", Object: "WebApp default/shop", Diff: " status:\n-  replicas: 1\n+  replicas: 2"},
		},
		Series: []reports.Series{
			{Object: "WebApp default/shop", Field: "spec.replicas", Points: []reports.Point{{Value: 1}}},
			{Object: "WebApp default/shop", Field: "status.replicas", Points: []reports.Point{{}, {At: 4 * ms, Value: 1}, {At: 61002 * ms, Value: 2}}},
		},
		Replay: &reports.Replay{
			Kind: reports.ReplayKind, Version: reports.ReplayVersion,
			Check: "divergence", Message: "WebApp shop ends with 2 Pods", Seed: 57, Scenario: "scale-up.yaml", Operators: []string{"webapp"},
			Steps:      []reports.ReplayStep{{Verb: "apply", Object: json.RawMessage(`{"kind":"Secret","stringData":{"password":"hunter2"}}`)}},
			Departures: []reports.Departure{{Type: "lag", At: "deliver Pod", Nth: 1, For: 61 * time.Second}},
		},
	}
}

// awkward is text that means something in one of the formats, or breaks it.
const awkward = "</script><img src=x onerror=\"document.title='run'\"> ]]> &amp; ``` | *b* [l](x) @all \x1b[2J\x00\r\u202e\xff\n# end"

// awkwardReport has awkward text in every place that takes text.
func awkwardReport() *reports.Report {
	const s = awkward
	sources := []reports.Source{{File: s, Function: s, Code: s}, {File: "/" + s}}
	story := []reports.Line{{Actor: s, Text: s, Logs: []string{s}, Source: sources[0]}}
	f := reports.Finding{
		Check: s, Message: s, Seed: 1, FirstDifference: s, Repeat: s, Diff: s, Stack: s, ReplayFile: s, Accept: s, Workload: s,
		Rerun: s, Source: sources[0], Cause: &reports.Cause{Kind: s, Text: s, Confirmed: s, Sources: sources},
		Story: story, Passing: &reports.PassingRun{Change: s, From: 7, Story: story},
		Caches:   []reports.CachedObject{{Move: 1, Cache: s, Object: s, Stored: 1, Diff: s}},
		Timeline: []reports.Move{{Lane: s, Text: s, Object: s, Diff: s, Logs: []string{s}, Stack: sources}},
		Series:   []reports.Series{{Object: s, Field: s, Points: []reports.Point{{Value: 1}}}},
	}
	r := &reports.Report{Name: s, Runs: 1, Seed: 1, Mode: s, GoVersion: s, Notes: []string{s}, Findings: []reports.Finding{f}, Warnings: []reports.Finding{f}}
	r.Known = []reports.KnownFinding{{ID: s}}
	r.Questions, r.Explored.Covered = r.Warnings, []reports.Coverage{{Name: s, LeftOut: []string{s}}}
	r.Explored.AddFault(reports.FaultCount{Name: s, Fired: 1})
	r.Explored.AddController(reports.ControllerCount{Name: s})
	r.Conclude()
	return reports.Collect(r, failed())
}

// long returns a finding of so many moves, with a fault at every thousandth.
func long(moves int) *reports.Report {
	f := staleRead()
	f.Timeline = nil
	for i := range moves {
		m := reports.Move{At: time.Duration(i) * ms, Lane: fmt.Sprint("worker ", i%12), Text: fmt.Sprint("updates Pod shop-", i), Fault: i%1000 == 999}
		if i%5 == 0 {
			m.Object, m.Diff = fmt.Sprint("Pod shop-", i), fmt.Sprintf("-n: %d\n+n: %d", i-1, i)
			f.Series[0].Points = append(f.Series[0].Points, reports.Point{At: m.At, Value: float64(i % 50)})
		}
		f.Timeline = append(f.Timeline, m)
	}
	r := campaign("long", 10)
	r.Findings = []reports.Finding{f}
	r.Conclude()
	return r
}
