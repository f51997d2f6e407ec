package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/reports"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

// The workers of these tests are the test binary, and their arguments name the
// campaigns. A campaign's habit stands in for one seed's run.
var habits = map[string]func(seed uint64, r *reports.Report){
	"passes":   func(uint64, *reports.Report) {},
	"listens":  func(uint64, *reports.Report) {},
	"gives up": func(uint64, *reports.Report) {},
	"fails": func(seed uint64, r *reports.Report) {
		if seed%13 == 0 {
			replay := &reports.Replay{Check: "converged", Seed: seed}
			r.Findings = []reports.Finding{{Check: "converged", Key: fmt.Sprint(seed % 2), Seed: seed, Count: 1, Replay: replay}}
		}
	},
	"panics": func(seed uint64, _ *reports.Report) {
		if seed%40 == 0 {
			go panic(fmt.Sprint("lost item ", seed))
			time.Sleep(time.Hour)
		}
	},
	"exits": func(seed uint64, _ *reports.Report) {
		if seed == 7 {
			fmt.Fprint(os.Stderr, "no licence")
			os.Exit(0)
		}
	},
	"is killed": func(seed uint64, _ *reports.Report) {
		if self, _ := os.FindProcess(os.Getpid()); seed == 7 && self.Kill() == nil {
			time.Sleep(time.Hour)
		}
	},
	"prints": func(seed uint64, _ *reports.Report) {
		fmt.Print(`{"Seed": 9} with no newline `, seed)
		fmt.Fprintln(os.Stderr, "panic: only a word", seed)
	},
	"leaks": func(_ uint64, r *reports.Report) {
		go func(held []byte) { time.Sleep(time.Hour); runtime.KeepAlive(held) }(make([]byte, 200<<10))
		r.Notes = []string{fmt.Sprint("process ", os.Getpid())}
		r.Explored.Undisturbed = runtime.NumGoroutine() // merging keeps the most
	},
	"tells": func(_ uint64, r *reports.Report) {
		r.Notes = []string{fmt.Sprint("process ", os.Getpid(), " on ", runtime.GOMAXPROCS(0))}
		time.Sleep(time.Millisecond)
	},
	"hangs": func(seed uint64, _ *reports.Report) {
		if seed == 60 {
			fmt.Println("hanging")
			time.Sleep(time.Hour)
		}
	},
}

func TestMain(m *testing.M) {
	if IsWorker() && os.Args[1] == "never starts" {
		os.Exit(4)
	}
	if IsWorker() {
		_, _ = Run(context.Background(), Options{}, campaigns(0, os.Args[1:]...)...)
	}
	m.Run()
}

func campaigns(runs int, names ...string) []Campaign {
	var all []Campaign
	for _, name := range names {
		all = append(all, Campaign{Name: name, Seed: 1, Runs: runs, Explore: exploreBy(name)})
	}
	return all
}

func exploreBy(habit string) func(context.Context, uint64, int, func(uint64)) (*reports.Report, error) {
	return func(ctx context.Context, first uint64, runs int, announce func(uint64)) (*reports.Report, error) {
		switch habit {
		case "is invalid":
			return nil, errors.New("step 2 is refused")
		case "dies undisturbed":
			panic("at once")
		}
		all := &reports.Report{Seed: first}
		for seed := first; seed < first+uint64(runs); seed++ {
			announce(seed)
			if habit == "listens" && seed == 70 {
				fmt.Println("listening")
				<-ctx.Done()
				return all, nil
			}
			if habit == "gives up" && seed%10 == 0 {
				all.Unfinished = []reports.Finding{{Check: "watchdog", Seed: seed, Key: fmt.Sprint(seed)}}
				return all, nil
			}
			one := &reports.Report{Seed: seed, Runs: 1, Digest: reports.AddDigest("", seed, seed)}
			habits[habit](seed, one)
			all = merge(all, one)
		}
		return all, nil
	}
}

func run(t *testing.T, options Options, runs int, names ...string) *reports.Report {
	t.Helper()
	if options.Args = names; options.Stderr == nil {
		options.Stderr = new(bytes.Buffer)
	}
	results, err := Run(t.Context(), options, campaigns(runs, names...)...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return reports.Collect(results...)
}

// outcome is a report less its stacks, whose goroutine numbers vary.
func outcome(g Gomega, r *reports.Report) []byte {
	for _, part := range append(r.Scenarios, r) {
		for i := range part.Findings {
			part.Findings[i].Stack = ""
		}
	}
	data, err := json.Marshal(r)
	g.Expect(err).NotTo(HaveOccurred())
	return data
}

func TestTheSplitDoesNotShow(t *testing.T) {
	g, names := NewWithT(t), []string{"fails", "passes", "panics"}
	alone := run(t, Options{Jobs: 1}, 130, names...)
	g.Expect(alone.Runs).To(Equal(390))
	g.Expect(alone.Findings).To(HaveExactElements(
		And(HaveField("Seed", uint64(13)), HaveField("Count", 5), HaveField("Replay.Seed", uint64(13))),
		And(HaveField("Seed", uint64(26)), HaveField("Count", 5)),
		And(HaveField("Seed", uint64(40)), HaveField("Count", 3), HaveField("Stack", ContainSubstring("jobs_test.go")),
			HaveField("Message", "the process died (exit status 2): panic: lost item 40")),
	))
	g.Expect(outcome(g, run(t, Options{Jobs: 2}, 130, names...))).To(MatchJSON(outcome(g, alone)))

	var shards []*reports.Report
	for i := range 3 {
		shards = append(shards, run(t, Options{Jobs: 2, Shard: Shard{i + 1, 3}}, 130, names...))
	}
	merged, err := reports.Merge(shards...)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome(g, merged)).To(MatchJSON(outcome(g, alone)))
}

func TestADeathCostsOneSeed(t *testing.T) {
	for habit, want := range map[string]OmegaMatcher{
		"exits":     And(HaveField("Message", ContainSubstring("os.Exit")), HaveField("Stack", "no licence")),
		"is killed": HaveField("Message", ContainSubstring("signal: killed")),
	} {
		g, r := NewWithT(t), run(t, Options{Jobs: 1}, 20, habit)
		g.Expect(r.Verdict).To(Equal(reports.Failed))
		g.Expect(r.Runs).To(Equal(20))
		g.Expect(r.Findings).To(ConsistOf(And(HaveField("Check", "panic"), HaveField("Seed", uint64(7)), want)))
	}
}

func TestADeathInEveryBatchEndsTheCampaign(t *testing.T) {
	g, r := NewWithT(t), run(t, Options{Jobs: 2}, 5000, "dies undisturbed", "passes")
	g.Expect(r.Findings).To(ConsistOf(And(HaveField("Seed", uint64(1)), HaveField("Undisturbed", true))))
	g.Expect(r.Unfinished).To(BeEmpty())
	g.Expect(r.Scenarios[1].Runs).To(Equal(5000))
}

func TestWorkersAreProcessesOnOneProcessorEach(t *testing.T) {
	NewWithT(t).Expect(run(t, Options{Jobs: 1}, 300, "tells").Notes).To(ConsistOf(HaveSuffix(" on 1")))
}

func TestALeakingWorkerIsReplaced(t *testing.T) {
	g, r := NewWithT(t), run(t, Options{Jobs: 1}, 1000, "leaks")
	g.Expect(r.Verdict).To(Equal(reports.Passed))
	g.Expect(r.Runs).To(Equal(1000))
	g.Expect(len(r.Notes)).To(BeNumerically("~", 6, 2), "processes")
	g.Expect(r.Explored.Undisturbed).To(BeNumerically("<", 250), "the most goroutines in one")
}

func TestOperatorsMayPrint(t *testing.T) {
	var printed bytes.Buffer
	g := NewWithT(t)
	g.Expect(run(t, Options{Stderr: &printed}, 2, "prints").Verdict).To(Equal(reports.Passed))
	g.Expect(strings.Split(printed.String(), "\n")).To(ContainElements(`{"Seed": 9} with no newline 2`, "panic: only a word 2"))
}

func TestFailFast(t *testing.T) {
	g, r := NewWithT(t), run(t, Options{Jobs: 1, FailFast: true}, 5000, "fails")
	g.Expect(r.Runs).To(Equal(firstBatch))
	g.Expect(r.Unfinished).To(BeEmpty())
}

type onWrite func()

func (f onWrite) Write(data []byte) (int, error) { f(); return len(data), nil }

func TestAnInterruptKeepsWhatWasFinished(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	g, hangs := NewWithT(t), campaigns(500, "hangs")
	hangs[0].Expect = []string{"panic"}
	results, err := Run(ctx, Options{Jobs: 1, Args: []string{"hangs"}, Stderr: onWrite(interrupt)}, hangs...)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(results[0].Verdict).To(Equal(reports.Inconclusive))
	g.Expect(results[0].Runs).To(Equal(firstBatch))
	g.Expect(results[0].Unfinished).To(ConsistOf(HaveField("Seed", uint64(firstBatch+1))))
}

func TestAnInterruptKeepsTheRunsOfTheBatchUnderWay(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	results, err := Run(ctx, Options{Jobs: 1, Args: []string{"listens"}, Stderr: onWrite(interrupt)}, campaigns(500, "listens")...)
	NewWithT(t).Expect(results, err).To(ConsistOf(And(HaveField("Runs", 69), HaveField("Verdict", reports.Inconclusive))))
}

func TestABatchThatGivesUpEndsItsCampaign(t *testing.T) {
	NewWithT(t).Expect(run(t, Options{Jobs: 1}, 500, "gives up").Unfinished).To(ConsistOf(HaveField("Check", "watchdog")))
}

func TestErrors(t *testing.T) {
	for want, test := range map[string]struct {
		options  Options
		campaign Campaign
	}{
		"step 2 is refused":          {Options{Args: []string{"is invalid"}}, Campaign{Name: "is invalid"}},
		"before its first run (exit": {Options{Args: []string{"never starts"}}, Campaign{}},
		`did not find the scenario`:  {Options{Args: []string{"passes"}}, Campaign{Name: "gone"}},
		"--jobs is -1":               {Options{Jobs: -1}, Campaign{}},
		"runs is -1":                 {Options{}, Campaign{Runs: -1}},
		"reach 2^53":                 {Options{}, Campaign{Seed: seedLimit - 5}},
	} {
		NewWithT(t).Expect(Run(t.Context(), test.options, test.campaign)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestShardsAgreeWithoutASeedAndMayBeEmpty(t *testing.T) {
	g := NewWithT(t)
	var shards []*reports.Report
	for i := range 3 {
		results, err := Run(t.Context(), Options{Shard: Shard{i + 1, 3}, Args: []string{"passes"}}, Campaign{Name: "passes", Runs: 2})
		g.Expect(err).NotTo(HaveOccurred())
		shards = append(shards, results...)
	}
	g.Expect(reports.Merge(shards...)).To(And(HaveField("Runs", 2), HaveField("Verdict", reports.Passed)))
}

func TestShardFlag(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]Shard{"1/3": {1, 3}, "3/3": {3, 3}, "0/3": {3, 3}, " 2 / 3 ": {2, 3}} {
		var s Shard
		g.Expect(s.Set(text)).To(Succeed())
		g.Expect(s).To(Equal(want))
	}
	for _, text := range []string{"", "1", "4/3", "-1/3", "0/0", "a/b", "1/2/3"} {
		g.Expect(new(Shard).Set(text)).NotTo(Succeed(), text)
	}
}

func TestPartsCoverASpanOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, n := span{Seed: 5, Runs: rapid.IntRange(0, 99).Draw(t, "runs")}, rapid.IntRange(1, 20).Draw(t, "parts")
		g, next := NewWithT(t), whole.Seed
		var lengths []int
		for i := range n {
			part := whole.part(i, n)
			g.Expect(part.Seed).To(Equal(next))
			next, lengths = part.end(), append(lengths, part.Runs)
		}
		g.Expect(next).To(Equal(whole.end()))
		g.Expect(slices.Max(lengths) - slices.Min(lengths)).To(BeNumerically("<=", 1))
	})
}

func TestProgressLine(t *testing.T) {
	var out bytes.Buffer
	g, c := NewWithT(t), newConsole(&out, 300)
	c.advance(10)
	g.Expect(out.String()).To(BeEmpty(), "a short campaign shows none")

	c.terminal, c.due, c.began = true, time.Time{}, time.Now().Add(-100*time.Second)
	c.found(0, []reports.Finding{{Key: "a"}, {Key: "a"}})
	c.advance(190)
	c.print("a log line")
	c.close()
	g.Expect(out.String()).To(MatchRegexp("^200 of 300 runs, 2 a second, 5.s left, findings: 1\r\x1b\\[Ka log line\n$"))
}
