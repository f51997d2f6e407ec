package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// The workers of these tests are the test binary. A campaign's name says what they do for a task, which is a number.
var habits = map[string]func(ctx context.Context, n int){
	"passes": func(context.Context, int) {},
	"panics": func(_ context.Context, n int) {
		go panic(fmt.Sprint("lost item ", n))
		time.Sleep(time.Hour)
	},
	"exits": func(context.Context, int) {
		fmt.Fprint(os.Stderr, "no licence")
		os.Exit(0)
	},
	"is killed": func(context.Context, int) {
		if self, _ := os.FindProcess(os.Getpid()); self.Kill() == nil {
			time.Sleep(time.Hour)
		}
	},
	"prints": func(_ context.Context, n int) {
		fmt.Print(`{"Error": "no"} with no newline `, n)
		fmt.Fprintln(os.Stderr, "panic: only a word", n)
	},
	"leaks": func(context.Context, int) {
		go func(held []byte) { time.Sleep(time.Hour); runtime.KeepAlive(held) }(make([]byte, 200<<10))
		runtime.GC() // as the garbage of a run brings about
	},
	// As a hunt does, it holds much once it is warm, and then half as much again.
	"remembers": func(_ context.Context, n int) {
		sizes := map[int]int{0: 4 * leakBudget, 2 * warmAfter: 2 * leakBudget}
		remembered = append(remembered, make([]byte, sizes[n]))
		runtime.GC()
	},
	"listens": func(ctx context.Context, _ int) { <-ctx.Done() },
	"hangs":   func(context.Context, int) { time.Sleep(time.Hour) },
}

var remembered [][]byte

type said struct {
	Campaign                  string
	Task, Process, Processors int
}

func TestMain(m *testing.M) {
	if IsWorker() && os.Args[1] == "never starts" {
		os.Exit(4)
	}
	if IsWorker() {
		Serve(work)
	}
	m.Run()
}

func work(ctx context.Context, campaign string) error {
	session := SessionOf(ctx)
	for n := 0; session.Next(&n); {
		if n < 0 {
			return errors.New("step 2 is refused")
		}
		if n == noted {
			session.Note("about to")
		}
		habits[campaign](ctx, n)
		session.Answer(said{campaign, n, os.Getpid(), runtime.GOMAXPROCS(0)})
	}
	return nil
}

// noted is the task that a worker sends a note about.
const noted = 1000

func poolOf(ctx context.Context, t *testing.T, argument string) (*Pool, *gbytes.Buffer) {
	printed := gbytes.NewBuffer()
	pool := NewPool(ctx, Options{Jobs: 1, Stderr: printed, Args: []string{argument}})
	t.Cleanup(pool.Close)
	return pool, printed
}

func do(pool *Pool, campaign string, n int, hear func([]byte)) (answer said, err error) {
	slot := Job{pool, campaign}.Take(context.Background())
	defer slot.Release()
	err = slot.Do(n, &answer, Listener{Hear: hear})
	return answer, err
}

func TestAWorkerOnOneProcessorGoesFromCampaignToCampaign(t *testing.T) {
	g := NewWithT(t)
	pool, _ := poolOf(t.Context(), t, "worker")
	first, err := do(pool, "passes", 1, nil)
	g.Expect(first, err).To(And(HaveField("Processors", 1), HaveField("Process", Not(Equal(os.Getpid())))))
	g.Expect(do(pool, "leaks", 2, nil)).To(Equal(said{"leaks", 2, first.Process, 1}))
	g.Expect(do(pool, "leaks", -1, nil)).Error().To(MatchError("step 2 is refused"))
	g.Expect(do(pool, "passes", 3, nil)).To(Equal(said{"passes", 3, first.Process, 1}))
}

func TestADeathCostsOneTask(t *testing.T) {
	pool, _ := poolOf(t.Context(), t, "worker")
	for habit, want := range map[string]OmegaMatcher{
		"panics": And(
			MatchError("the process died (exit status 2): panic: lost item 7"), HaveField("Output", ContainSubstring("jobs_test.go")),
			HaveField("Key()", "died: exit status 2: panic: lost item N"),
		),
		"exits":     And(MatchError(ContainSubstring("os.Exit")), HaveField("Output", "no licence")),
		"is killed": And(MatchError(ContainSubstring("signal: killed")), HaveField("Killed()", true)),
	} {
		g := NewWithT(t)
		g.Expect(do(pool, habit, 7, nil)).Error().To(want)
		g.Expect(do(pool, "passes", 8, nil)).To(HaveField("Task", 8))
	}
}

func TestANoteOutlivesItsWorker(t *testing.T) {
	g := NewWithT(t)
	pool, printed := poolOf(t.Context(), t, "worker")
	var notes []string
	g.Expect(do(pool, "exits", noted, func(note []byte) { notes = append(notes, string(note)) })).Error().To(HaveField("Output", "no licence"))
	g.Expect(notes).To(ConsistOf(`"about to"`))
	g.Expect(printed.Contents()).To(BeEmpty())
}

func TestALeakingWorkerIsReplaced(t *testing.T) {
	g := NewWithT(t)
	pool, _ := poolOf(t.Context(), t, "worker")
	tasks := map[int]int{}
	for n := range 500 {
		answer, err := do(pool, "leaks", n, nil)
		g.Expect(err).NotTo(HaveOccurred())
		tasks[answer.Process]++
	}
	g.Expect(tasks).To(And(HaveLen(4), HaveEach(BeNumerically("<", 160))))
}

func TestAWorkerThatHoldsMuchMayGrowMore(t *testing.T) {
	g := NewWithT(t)
	pool, _ := poolOf(t.Context(), t, "worker")
	processes := map[int]bool{}
	for n := range 4 * warmAfter {
		answer, err := do(pool, "remembers", n, nil)
		g.Expect(err).NotTo(HaveOccurred())
		processes[answer.Process] = true
	}
	g.Expect(processes).To(HaveLen(1))
}

func TestOperatorsMayPrint(t *testing.T) {
	g := NewWithT(t)
	pool, printed := poolOf(t.Context(), t, "worker")
	g.Expect(do(pool, "prints", 2, nil)).To(HaveField("Task", 2))
	slot := Job{Pool: pool}.Take(t.Context())
	slot.Replace()
	slot.Release()
	g.Expect(strings.Split(string(printed.Contents()), "\n")).To(ContainElements(`{"Error": "no"} with no newline 2`, "panic: only a word 2"))
}

func TestAnInterrupt(t *testing.T) {
	interrupted := func(habit string) (said, error) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		pool, _ := poolOf(ctx, t, "worker")
		return do(pool, habit, noted, func([]byte) { interrupt() })
	}
	g := NewWithT(t)
	g.Expect(interrupted("listens")).To(HaveField("Task", noted), "lets the task end")
	g.Expect(interrupted("hangs")).Error().To(MatchError(context.Canceled), "kills a worker that does not, which is no death")
}

func TestAProgramThatNeverServes(t *testing.T) {
	pool, _ := poolOf(t.Context(), t, "never starts")
	NewWithT(t).Expect(do(pool, "passes", 1, nil)).Error().To(MatchError(ContainSubstring("before its first run (exit status 4)")))
}
