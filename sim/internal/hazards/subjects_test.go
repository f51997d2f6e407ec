package hazards

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	oldrand "math/rand"
	randv2 "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/sim"
)

// subjects are made in the child, outside any run, as a package's variables are.
var subjects = map[string]func() subject{
	"plain client-go":         plainClientGo,
	"range over a map":        rangeOverMap,
	"fifty goroutines":        fanOut,
	"mutex across a call":     mutexAcrossCall,
	"leader election":         leaderElection,
	"status from a map":       func() subject { return statusFromMap(12) },
	"status from a small map": func() subject { return statusFromMap(3) },
	"random values":           randomValues,
	"random jitter":           func() subject { return doing(func() { time.Sleep(wait.Jitter(time.Second, 1)) }) },
	"long backoff":            longBackoff,
	"wait.NeverStop":          neverStop,
	"package channel":         func() subject { return sharedChannel(false, false) },
	"remade channel":          func() subject { return sharedChannel(true, false) },
	"singleton's channel":     func() subject { return sharedChannel(false, true) },
	"package WaitGroup":       packageWaitGroup,
	"SetupSignalHandler":      signalHandler,
	"klog.Fatal":              func() subject { return doing(func() { klog.Fatal("giving up") }) },
	"panic in a goroutine":    func() subject { return dying(func() { go panic("out of reach"); time.Sleep(time.Second) }) },
	"os.Exit":                 func() subject { return dying(func() { os.Exit(7) }) },
	"HTTP":                    func() subject { return overHTTP(&http.Transport{}) },
	"HTTP by default":         func() subject { return overHTTP(nil) },
	"HTTP, no keep-alives":    func() subject { return overHTTP(&http.Transport{DisableKeepAlives: true}) },
	"busy loop":               func() subject { return doing(spin) },
	"poll every 2s":           func() subject { return polling(2 * time.Second) },
	"poll every 10ms":         func() subject { return polling(10 * time.Millisecond) },
}

// doing is a correct operator that first calls f in every reconcile.
func doing(f func()) subject {
	return onWidgets(1, 1, func(p *pass) error {
		f()
		return p.child("a")
	})
}

func plainClientGo() subject {
	s := onWidgets(0, 6, nil)
	s.Operators = []sim.Operator{sim.Process("replicas", replicas.Run)}
	for _, name := range []string{"a", "b"} {
		s.steps = append(s.steps, sim.Apply(&apis.WorkerPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: apis.WorkerPoolSpec{Replicas: ptr.To[int32](3)}}))
	}
	return s
}

// longBackoff leaves a queue that no hook sees with a retry that is due well after the cluster has gone quiet.
func longBackoff() subject {
	s := plainClientGo()
	s.Faults, s.Converged = sim.NoFaults(), nil
	s.steps = []sim.Step{sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "update", Count: 18}), s.steps[0], sim.Advance(6 * time.Minute)}
	return s
}

func letters(n int) map[string]bool {
	set := map[string]bool{}
	for _, letter := range "abcdefghijkl"[:n] {
		set[string(letter)] = true
	}
	return set
}

func rangeOverMap() subject {
	wanted := letters(12)
	return onWidgets(2, 2*len(wanted), func(p *pass) (err error) {
		for name := range wanted {
			err = errors.Join(err, p.child(name))
		}
		return err
	})
}

func statusFromMap(size int) subject {
	return onWidgets(1, 0, func(p *pass) error {
		p.widget.Status.Value = strings.Join(slices.Collect(maps.Keys(letters(size))), ",")
		return p.Status().Update(p.ctx, p.widget)
	})
}

func fanOut() subject {
	return onWidgets(1, 50, func(p *pass) error {
		var wg sync.WaitGroup
		errs := make([]error, 50)
		for i := range errs {
			wg.Go(func() { errs[i] = p.child(fmt.Sprint(i)) })
		}
		wg.Wait()
		return errors.Join(errs...)
	})
}

func mutexAcrossCall() subject {
	var mu sync.Mutex
	return onWidgets(6, 6, func(p *pass) error {
		mu.Lock()
		defer mu.Unlock()
		return p.child("a")
	})
}

func leaderElection() subject {
	return onWidgets(3, 3, func(p *pass) error { return p.child("a") }, func(o *ctrl.Options) {
		o.LeaderElection, o.LeaderElectionID, o.LeaderElectionNamespace = true, "widgets", "default"
	})
}

func randomValues() subject {
	return onWidgets(1, 0, func(p *pass) error {
		if p.widget.Status.Value != "" {
			return nil
		}
		p.widget.Status.Value = fmt.Sprint(oldrand.Int(), randv2.Int(), uuid.New(), rand.Text())
		return p.Status().Update(p.ctx, p.widget)
	})
}

// beside adds to a correct operator a second one, which runs f.
func beside(f func(ctx context.Context)) subject {
	s := doing(func() {})
	s.Operators = append(s.Operators, sim.Process("helper", func(ctx context.Context, _ *rest.Config) error {
		f(ctx)
		<-ctx.Done()
		return nil
	}))
	return s
}

func neverStop() subject {
	return beside(func(context.Context) { go wait.Until(func() {}, time.Minute, wait.NeverStop) })
}

func signalHandler() subject {
	return beside(func(context.Context) { <-ctrl.SetupSignalHandler().Done() })
}

// sharedChannel waits on a channel that is made once outside the runs, or
// before each run, or lazily in the first.
func sharedChannel(remade, lazy bool) subject {
	var jobs chan int
	if !lazy {
		jobs = make(chan int)
	}
	s := beside(func(ctx context.Context) {
		if jobs == nil {
			jobs = make(chan int)
		}
		awaitJob(ctx, jobs)
	})
	if remade {
		s.BeforeRun = func() { jobs = make(chan int) }
	}
	return s
}

func awaitJob(ctx context.Context, jobs chan int) {
	select {
	case <-jobs:
	case <-ctx.Done():
	}
}

var pending sync.WaitGroup

func packageWaitGroup() subject {
	return doing(awaitPending)
}

func awaitPending() {
	pending.Go(func() { time.Sleep(time.Second) })
	pending.Wait()
}

// fatalSeed is the only one in which a dying subject dies.
const fatalSeed = 4243

func dying(die func()) subject {
	var seed uint64
	s := doing(func() {
		if seed == fatalSeed {
			die()
		}
	})
	s.Progress = func(p sim.Progress) { seed = p.Seed }
	return s
}

// overHTTP calls a server on loopback, which ends with the child.
func overHTTP(transport http.RoundTripper) subject {
	server := httptest.NewServer(http.NotFoundHandler())
	return doing(func() {
		response := must((&http.Client{Transport: transport}).Get(server.URL))
		must(io.Copy(io.Discard, response.Body))
		check(response.Body.Close())
	})
}

func spin() {
	for start := time.Now(); time.Since(start) < time.Second; { //nolint:revive // Virtual time stands still while this spins.
	}
}

func polling(period time.Duration) subject {
	return onWidgets(1, 1, func(p *pass) error {
		p.result.RequeueAfter = period
		return p.child("a")
	})
}
