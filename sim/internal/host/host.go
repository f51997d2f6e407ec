package host

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/console"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An Operator is a program under test. It has one of Setup, Run and Main.
type Operator struct {
	Name    string
	Setup   func(manager.Manager) error
	Options []func(*manager.Options)
	Run     func(context.Context, *rest.Config) error
	Main    func(*Process, http.RoundTripper) Main

	// Installed is what its manifests put into the cluster, and Account its service account if it has a name.
	Installed []*unstructured.Unstructured
	Account   client.ObjectKey
	// Legacy is what an earlier release of a real main has left, or nil.
	Legacy *deployed.Legacy
}

// A Scheduler is told what operators do. Its methods are called on their
// goroutines. Where a process is nil, [Current] did not know whose it was.
type Scheduler interface {
	// Wake says that a handler has a notification waiting, or has dealt with one.
	Wake()
	// Begin waits until the reconcile may start, and reports whether it is to.
	Begin(*Process, *trace.Reconcile) bool
	End(*Process, *trace.Reconcile)
	Exited(*Process, error)
	Panicked(*Process, Panic)
	// KeepsLease reports whether the process's last renewal would succeed again, and nobody would notice.
	KeepsLease(*Process) bool
	// Complained tells of an error that an operator logged.
	Complained(text string)
	// Refused tells of an error with which an informer has turned down what the server sent.
	Refused(*Informer, error)
	// Saw and Read are called in verbose runs only. Saw is given a Log or a Filter entry.
	Saw(*Process, *trace.Entry)
	Read(informer *Informer, key string, held []metav1.Object)
}

// A Panic is one that happened in an operator's code.
type Panic struct {
	Value string
	// Where says what was running, such as "a handler".
	Where     string
	Goroutine compat.Goroutine
	// Reconcile is nil outside a hooked one.
	Reconcile *trace.Reconcile
}

// A Host starts the operators of one run.
type Host struct {
	Scheduler Scheduler
	Scheme    *runtime.Scheme
	// Mapper knows the kinds that the cluster starts with.
	Mapper  meta.RESTMapper
	Seed    uint64
	Verbose bool
	Twist   trace.Twist
	// Unthrottled lifts the rate limit of a plain process's clients. It is for runs in
	// which a request must take no time, because its caller may hold a mutex.
	Unthrottled bool

	// Cluster reads the true state, on any goroutine.
	Cluster client.Reader
	// Console is that of each process, but for its transport.
	Console console.Console

	remarks remarks
	starts  uint64
	detail  detail
	// processes holds all that were started, by their label.
	processes sync.Map
	// opaque is set once some process is.
	opaque atomic.Bool
}

// ConfigFor returns a client configuration that sends everything to transport,
// without limiting its rate.
func ConfigFor(name string, transport http.RoundTripper) *rest.Config {
	return &rest.Config{Host: "http://cluster.invalid", Transport: transport, UserAgent: name, QPS: -1}
}

type (
	processKey   struct{}
	reconcileKey struct{}
	informerKey  struct{}
)

// ProcessOf returns the process that a context belongs to, or nil.
func ProcessOf(ctx context.Context) *Process {
	p, _ := ctx.Value(processKey{}).(*Process)
	return p
}

// ReconcileOf returns the reconcile that a context belongs to, or nil.
func ReconcileOf(ctx context.Context) *trace.Reconcile {
	r, _ := ctx.Value(reconcileKey{}).(*trace.Reconcile)
	return r
}

// InformerOf returns the hooked informer that a context belongs to, or nil.
func InformerOf(ctx context.Context) *Informer {
	i, _ := ctx.Value(informerKey{}).(*Informer)
	return i
}
