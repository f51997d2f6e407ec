package sandbox

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// pid is that of a container's first process.
const pid = 1

// Install makes boxes take effect. From then on no goroutine, in a box or not, gets a real socket.
func Install() {
	hook.Loosen()
	installProcess()
	installSignals()
	installNetwork()
	hook.Path.Set(func(name string, write bool) string {
		if b := Current(); b != nil {
			return b.Files.place(name, write)
		}
		return name
	})
	hook.Named[func() bool]("fsnotify.Silent").Set(inBox)
	hook.RSAKey.Set(func(bits int) *rsa.PrivateKey {
		if owned() != nil {
			return nextKey(bits)
		}
		return nil
	})
}

func inBox() bool { return Current() != nil }

// owned returns the caller's box if it has an owner.
func owned() *Box {
	if b := Current(); b != nil && b.Owner != nil {
		return b
	}
	return nil
}

func installProcess() {
	hook.Exit.Set(func(code int) int {
		if b := owned(); b != nil {
			b.Owner.Exit(code)
		}
		return code
	})
	hook.Panic.Set(func(value any) {
		if b := owned(); b != nil {
			b.Owner.Panic(value)
		}
	})
	hook.Write.Set(func(_ *os.File, text string) bool {
		b := owned()
		if b != nil {
			b.Owner.Print(text)
		}
		return b != nil
	})
	hook.Env.Set(func() hook.Environment {
		if b := owned(); b != nil {
			return &b.Env
		}
		return nil
	})
	hook.Hostname.Set(func() string {
		if b := Current(); b != nil {
			return b.Hostname
		}
		return ""
	})
	hook.Getpid.Set(func() int {
		if inBox() {
			return pid
		}
		return 0
	})
	hook.Program.Set(func(name string) error {
		b := Current()
		if b == nil {
			return nil
		}
		if what := "the program " + name; b.Owner != nil && isLookup() {
			b.Owner.Sought(what)
		} else {
			b.refused(context.Background(), what)
		}
		return fmt.Errorf("the program %s is not simulated: %w", name, exec.ErrNotFound)
	})
}

// isLookup reports whether the hook that calls it is that of exec.LookPath.
func isLookup() bool {
	var callers [1]uintptr
	runtime.Callers(3, callers[:])
	frame, _ := runtime.CallersFrames(callers[:]).Next()
	return frame.Function == "os/exec.LookPath"
}

func installSignals() {
	hook.Notify.Set(func(c chan<- os.Signal, signals []os.Signal) bool {
		b := Current()
		if b != nil {
			b.notify(c, signals)
		}
		return b != nil
	})
	hook.Stop.Set(func(c chan<- os.Signal) bool {
		b := Current()
		if b != nil {
			b.stopNotifying(c)
		}
		return b != nil
	})
	hook.Reset.Set(inBox)
	hook.Named[func() bool]("signals.Again").Set(inBox)
	// The only process that a program can reach is itself.
	hook.Signal.Set(func(to int, signal os.Signal) bool {
		b := Current()
		if b != nil && to == pid && !b.Signal(signal) && signal == syscall.SIGKILL && b.Owner != nil {
			b.Owner.Exit(128 + int(syscall.SIGKILL))
		}
		return b != nil
	})
}

// unboxed serves the goroutines that libraries start before there is any box.
var unboxed Box

func currentOrUnboxed() *Box {
	if b := Current(); b != nil {
		return b
	}
	return &unboxed
}

func installNetwork() {
	hook.Listen.Set(func(network, address string) (net.Listener, error) {
		return currentOrUnboxed().Network.Listen(network, address)
	})
	hook.Dial.Set(func(ctx context.Context, network, address string) (net.Conn, error) {
		b := currentOrUnboxed()
		if b.Owner != nil {
			if conn := b.Owner.Connect(ctx, address); conn != nil {
				return conn, nil
			}
		}
		conn, err := b.Network.Dial(ctx, network, address)
		if errors.As(err, new(*memnet.Unreachable)) {
			b.refused(ctx, address)
		}
		return conn, err
	})
	hook.Lookup.Set(func(host string) ([]net.IPAddr, error) {
		b := currentOrUnboxed()
		found, err := b.Network.Lookup(host)
		if err != nil {
			b.refused(context.Background(), host)
		}
		return found, err
	})
	hook.CNAME.Set(func(host string) (string, error) {
		name, err := memnet.CanonicalName(host)
		if err != nil {
			currentOrUnboxed().refused(context.Background(), host)
		}
		return name, err
	})
	hook.Socket.Set(func(network string, _, remote net.Addr) error {
		what := "a socket for " + network
		if remote != nil {
			what = remote.String()
		}
		currentOrUnboxed().refused(context.Background(), what)
		return &memnet.Unreachable{Address: what}
	})
	hook.Serve.Set(func(server *http.Server, listener net.Listener) { currentOrUnboxed().serving(server, listener) })
	hook.Route.Set(func(_ *http.Transport, request *http.Request) http.RoundTripper {
		if b := owned(); b != nil {
			return b.Owner.Route(request)
		}
		return nil
	})
}
