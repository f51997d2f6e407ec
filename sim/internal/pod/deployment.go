package pod

import (
	"context"
	"flag"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/internal/reboot"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/sandbox"
)

// A Deployment starts a program, again and again. A process has one.
type Deployment struct {
	*deployed.Program
	// Call makes a call of a fake a move, as sim.Call does.
	Call func(ctx context.Context, name string, effect func() error) error

	// goFlags and posixFlags are those that packages defined when they were first initialised.
	goFlags    *flag.FlagSet
	posixFlags *pflag.FlagSet
	// initialising is set while packages are initialised again.
	initialising bool

	last *container
	// wasReady is set once some start of this run has been.
	wasReady bool
	// fakes has a handler for each of the program's. They outlive crashes.
	fakes []http.Handler
}

// Deploy takes over the hooks that a program's starts need.
func Deploy(program *deployed.Program) *Deployment {
	d := &Deployment{Program: program, goFlags: flag.CommandLine, posixFlags: pflag.CommandLine}
	pflag.CommandLine = pflag.NewFlagSet("", pflag.ExitOnError) // Cobra would offer them as the simulator's own.
	hook.Redefine.Set(func() bool { return d.initialising })
	// Webhooks are called without TLS, and parsing their key every ten seconds would be half of a run.
	hook.Named[func(time.Duration) time.Duration]("certwatcher.Interval").Set(func(usual time.Duration) time.Duration { return max(usual, 10*time.Minute) })
	host.ManageMains()
	return d
}

// Operator returns the program as the engine starts it.
func (d *Deployment) Operator() host.Operator {
	account := client.ObjectKey{Namespace: d.Pod.Namespace, Name: d.Pod.Spec.ServiceAccountName}
	return host.Operator{Name: d.Name, Main: d.start, Installed: d.Installed, Account: account, Legacy: d.Legacy}
}

// NewRun forgets the last run.
func (d *Deployment) NewRun() {
	d.bury()
	sandbox.NewRun()
	d.wasReady, d.fakes = false, d.newFakes()
}

func (d *Deployment) start(process *host.Process, cluster http.RoundTripper) host.Main {
	d.bury()
	d.last = newContainer(d, process, cluster)
	return d.last
}

// bury keeps what is left of the last start from the variables of the next.
func (d *Deployment) bury() {
	if d.last != nil {
		d.last.box.Freeze()
		d.last = nil
	}
}

// initialise gives the program the state of a process that is about to call main.
func (d *Deployment) initialise(args []string) (notes []string) {
	os.Args = slices.Clone(args)
	http.DefaultServeMux = http.NewServeMux()
	// The project's packages define their flags again, and may look for those of dependencies meanwhile.
	flag.CommandLine, pflag.CommandLine = flag.NewFlagSet(args[0], flag.ExitOnError), pflag.NewFlagSet(args[0], pflag.ExitOnError)
	d.goFlags.VisitAll(func(f *flag.Flag) {
		if !d.OwnKubeconfigFlag || !isOfControllerRuntime(f) {
			flag.Var(f.Value, f.Name, f.Usage)
		}
	})
	d.initialising = true
	defer func() { d.initialising = false }()
	notes = reboot.Run()
	pflag.CommandLine.AddFlagSet(d.posixFlags)
	return notes
}

// isOfControllerRuntime reports whether a flag is one that the simulator brings into every program, with that library.
func isOfControllerRuntime(f *flag.Flag) bool {
	var flags flag.FlagSet
	config.RegisterFlags(&flags)
	theirs := flags.Lookup(f.Name)
	return theirs != nil && theirs.Usage == f.Usage
}
