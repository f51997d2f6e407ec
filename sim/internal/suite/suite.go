package suite

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/suite/early"
)

// stretch is how much longer than a timeout in real time its counterpart in virtual time is.
// The go command still holds the process to the real one.
const stretch = 100

// A process is the test binary, as it runs its tests once.
type process struct {
	protocol.Options
	builtins builtin.Config
	network  network
	planes   controlPlanes
	bubble   *bubble.Bubble
	// run is nil outside a campaign.
	run *run
	// moves counts the reseedings of the runtime.
	moves atomic.Uint64
	said  sync.Map
}

func init() {
	if !hook.Active() {
		return
	}
	gotest.InSuite = true
	options, err := protocol.FromEnvironment()
	exitOn(err)
	if !early.Joined {
		exitOn(onlyBuiltins(options.Builtins).Validate())
		hook.Main.Set(func(func()) { exitOn(directCampaign(options)) })
		return
	}
	r, err := runOf()
	exitOn(err)
	exitOn(newProcess(options, r).install())
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "reconsim:", err)
		os.Exit(int(exit.BadInput))
	}
}

func newProcess(options protocol.Options, r *run) *process {
	p := &process{Options: options, builtins: onlyBuiltins(options.Builtins), run: r}
	if r != nil {
		p.Seed = r.Seed
	}
	// Packages are tested at the same time, and must not draw the same temporary names.
	p.Seed = schedule.Hash(max(p.Seed, 1), filepath.Base(os.Args[0]))
	p.network.process, p.planes.process = p, p
	return p
}

func (p *process) install() error {
	if err := p.builtins.Validate(); err != nil {
		return err
	}
	hook.Outside(func() {
		// The first call of Notify starts goroutines, which must not belong to the bubble.
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt)
		signal.Stop(signals)
	})
	seeded.Begin()
	seeded.Reseed(p.Seed)
	utilrand.Seed(int64(p.Seed)) //nolint:gosec // Any bits will do.
	stretchTimeouts()
	p.watchOver()
	p.network.install()
	p.planes.install()
	hook.Named[func() bool]("fsnotify.Silent").Set(func() bool { return true })
	hook.Exit.Set(p.exit)
	if p.run != nil {
		p.run.install()
	}
	// Some suites skip their tests unless this is set.
	if _, set := os.LookupEnv("KUBEBUILDER_ASSETS"); !set {
		return os.Setenv("KUBEBUILDER_ASSETS", filepath.Dir(os.Args[0]))
	}
	return nil
}

func stretchTimeouts() {
	longer := func(timeout time.Duration) time.Duration { return min(timeout, 100*24*time.Hour) * stretch }
	for i, arg := range os.Args {
		const flag = "-test.timeout="
		if timeout, err := time.ParseDuration(strings.TrimPrefix(arg, flag)); err == nil && strings.HasPrefix(arg, flag) {
			os.Args[i] = flag + longer(timeout).String()
		}
	}
	hook.Named[func(time.Duration) time.Duration](protocol.GinkgoTimeout).Set(longer)
}

// move is called for each request. It varies the order of maps, and lets garbage be collected.
func (p *process) move() {
	p.bubble.Beat()
	seeded.Reseed(schedule.Mix(p.Seed, p.moves.Add(1)))
}

// say prints a notice once. go test shows it if a test fails, or with -v.
func (p *process) say(format string, values ...any) {
	text := fmt.Sprintf(format, values...)
	if _, said := p.said.LoadOrStore(text, true); !said {
		fmt.Fprintln(os.Stderr, "reconsim:", text)
	}
}

func (p *process) exit(code int) int {
	if code != 0 {
		p.network.explain()
	}
	return code
}
