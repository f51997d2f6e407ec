package sandbox

import (
	"context"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// An Owner is told what the program in a box does. Its methods are called on the program's goroutines.
type Owner interface {
	// Exit and Panic end the program, and must not return.
	Exit(code int)
	Panic(value any)
	// Print is given what is written to standard output and error.
	Print(text string)
	// Refused tells of a host or a program that the program could not have.
	Refused(ctx context.Context, what string)
	// Sought tells of a program that was looked for, and not yet started.
	Sought(what string)
	// Route returns what answers an HTTP request, or nil for the box's network.
	Route(*http.Request) http.RoundTripper
	// Connect returns a connection to an address, or nil for the box's network.
	Connect(ctx context.Context, address string) net.Conn
}

// A Box is the world of one start of a program.
type Box struct {
	// Owner is nil while packages are first initialised. Output, exits and variables are then real.
	Owner    Owner
	Hostname string
	Env      Environment
	Files    Files
	Network  memnet.Network

	tag     hook.Tag
	mu      sync.Mutex
	signals map[chan<- os.Signal][]os.Signal
	// listening has the channels in the order in which they asked for signals.
	listening []chan<- os.Signal
	servers   []Server
}

// A Server is an HTTP server of the program, without its TLS.
type Server struct {
	Port    int
	Handler http.Handler
}

// Current returns the box that the calling goroutine is in, or nil.
func Current() *Box {
	tag := hook.Current()
	if tag == nil {
		return nil
	}
	b, _ := tag.Value.(*Box)
	return b
}

// Enter puts the calling goroutine, and those that it starts, into the box.
func (b *Box) Enter() (leave func()) {
	b.tag.Value = b
	old := hook.Become(&b.tag)
	return func() { hook.Become(old) }
}

// Freeze stops the box's goroutines for good, and removes its files.
func (b *Box) Freeze() {
	b.tag.Frozen = true
	b.Files.remove()
	// Frozen goroutines are never collected, and must not keep a whole run alive.
	b.tag.Value = nil
}

// Signal sends a signal, and reports whether the program had asked for it.
func (b *Box) Signal(signal os.Signal) (heard bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.listening {
		if wanted, ok := b.signals[c]; ok && (len(wanted) == 0 || slices.Contains(wanted, signal)) {
			heard = offer(c, signal) || heard
		}
	}
	return heard
}

// offer reports false if the program has closed the channel, as some do on their way out. A real process dies of a signal then.
func offer(c chan<- os.Signal, signal os.Signal) (open bool) {
	defer func() { open = recover() == nil }()
	select {
	case c <- signal:
	default:
	}
	return true
}

func (b *Box) notify(c chan<- os.Signal, signals []os.Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.signals == nil {
		b.signals = map[chan<- os.Signal][]os.Signal{}
	}
	if !slices.Contains(b.listening, c) {
		b.listening = append(b.listening, c)
	}
	b.signals[c] = append(b.signals[c], signals...)
}

func (b *Box) stopNotifying(c chan<- os.Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.signals, c)
}

// Servers returns the HTTP servers that the program has started.
func (b *Box) Servers() []Server {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.servers)
}

func (b *Box) serving(server *http.Server, listener net.Listener) {
	addr, ok := listener.Addr().(*net.TCPAddr)
	if !ok {
		return
	}
	handler := server.Handler
	if handler == nil {
		handler = http.DefaultServeMux
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.servers = append(b.servers, Server{Port: addr.Port, Handler: handler})
}

func (b *Box) refused(ctx context.Context, what string) {
	if b.Owner != nil {
		b.Owner.Refused(ctx, what)
	}
}
