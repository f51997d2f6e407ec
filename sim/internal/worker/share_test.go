package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
)

// The workers of these tests are the test binary, and make no runs. A campaign's name says how a seed goes.
var habits = map[string]func(ctx context.Context, t *task, r *reports.Report){
	"fails": func(_ context.Context, t *task, r *reports.Report) {
		if seed := t.Plan.Seed; seed%13 == 0 {
			f := reports.Finding{Check: "converged", Key: fmt.Sprint(seed % 2), Seed: seed, Count: 1}
			if !hasKey(t.Told.Findings, f.Key) {
				time.Sleep(20 * time.Millisecond) // Later seeds overtake one that is being shrunk.
				f.Replay, r.Notes = &reports.Replay{Seed: seed}, []string{"shrunk " + f.Key}
			}
			r.Findings = []reports.Finding{f}
		}
	},
	"exits": func(_ context.Context, t *task, _ *reports.Report) {
		if t.Plan.Seed%40 == 0 {
			os.Exit(7)
		}
	},
	"gives up": func(_ context.Context, t *task, r *reports.Report) {
		if t.Plan.Seed%10 == 0 {
			r.Unfinished = []reports.Finding{{Check: "budget", Seed: t.Plan.Seed, Message: fmt.Sprint(t.Plan.Seed)}}
		}
	},
	"listens": func(ctx context.Context, t *task, r *reports.Report) {
		if t.Plan.Seed == 70 {
			<-ctx.Done()
			r.Runs = 0
		}
	},
}

func TestMain(m *testing.M) {
	if jobs.IsWorker() {
		jobs.Serve(pretend)
	}
	m.Run()
}

func pretend(ctx context.Context, habit string) error {
	session := jobs.SessionOf(ctx)
	for t := new(task); session.Next(t); t = new(task) {
		r := &reports.Report{Seed: t.Seed}
		switch {
		case habit == "is invalid":
			return errors.New("step 2 is refused")
		case habit == "dies undisturbed":
			panic("at once")
		case t.Plan != nil:
			r.Runs, r.Digest = 1, reports.AddDigest("", t.Plan.Seed, t.Plan.Seed)
			habits[habit](ctx, t, r)
		}
		session.Answer(answerOf(r))
	}
	return nil
}

func shared(ctx context.Context, habit string, options campaign.Options) (*reports.Report, error) {
	pool := jobs.NewPool(ctx, jobs.Options{Jobs: options.Jobs, Stderr: io.Discard})
	defer pool.Close()
	options.Seed = 1
	return share(ctx, jobs.Job{Pool: pool, Campaign: habit}, options, nil)
}

func TestTheNumberOfWorkersDoesNotShow(t *testing.T) {
	for name, c := range map[string]struct {
		habit   string
		options campaign.Options
		want    OmegaMatcher
	}{
		"equal failures are told once": {"fails", campaign.Options{Runs: 130}, HaveField("Findings", HaveExactElements(
			And(HaveField("Seed", uint64(13)), HaveField("Count", 5), HaveField("Replay.Seed", uint64(13))),
			And(HaveField("Seed", uint64(26)), HaveField("Count", 5)),
		))},
		"the first finding ends it": {"fails", campaign.Options{Runs: 5000, FailFast: true}, And(HaveField("Runs", 13), HaveField("Unfinished", BeEmpty()))},
		"a death costs one seed": {"exits", campaign.Options{Runs: 130}, And(HaveField("Runs", 130), HaveField("Findings", ConsistOf(
			And(HaveField("Check", "panic"), HaveField("Seed", uint64(40)), HaveField("Count", 3), HaveField("Message", ContainSubstring("exit status 7"))),
		)))},
		"two runs without an end end it": {"gives up", campaign.Options{Runs: 500}, And(HaveField("Runs", 20), HaveField("Verdict", reports.Inconclusive))},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var written []string
			for _, c.options.Jobs = range []int{1, 3} {
				report, err := shared(t.Context(), c.habit, c.options)
				g.Expect(report, err).To(c.want)
				data, err := json.Marshal(report)
				g.Expect(err).NotTo(HaveOccurred())
				written = append(written, string(data))
			}
			g.Expect(slices.Compact(written)).To(HaveLen(1))
		})
	}
}

func TestADeathInTheUndisturbedRunsEndsTheCampaign(t *testing.T) {
	NewWithT(t).Expect(shared(t.Context(), "dies undisturbed", campaign.Options{Runs: 5000, Jobs: 2})).To(And(
		HaveField("Runs", 0), HaveField("Unfinished", BeEmpty()),
		HaveField("Findings", ConsistOf(And(HaveField("Seed", uint64(1)), HaveField("Undisturbed", true)))),
	))
}

func TestAnInterruptKeepsWhatWasFinished(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := campaign.Options{Runs: 500, Jobs: 1, Progress: func(seed uint64, _, _ int) {
		if seed == 70 {
			interrupt()
		}
	}}
	NewWithT(t).Expect(shared(ctx, "listens", options)).To(And(
		HaveField("Runs", 69), HaveField("Verdict", reports.Inconclusive), HaveField("Unfinished", ConsistOf(HaveField("Seed", uint64(70)))),
	))
}

func TestAWorkersErrorIsTheCampaigns(t *testing.T) {
	NewWithT(t).Expect(shared(t.Context(), "is invalid", campaign.Options{Runs: 100, Jobs: 2})).Error().To(MatchError("step 2 is refused"))
}
