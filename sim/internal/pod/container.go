package pod

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/console"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/sandbox"
)

// A container is one start of the program.
type container struct {
	*Deployment
	spec    *corev1.Container
	process *host.Process
	console *console.Console
	box     *sandbox.Box
	log     lastLines
	// watching is set by its first watch, and serving once its readiness probe has passed.
	watching, serving atomic.Bool
}

func newContainer(d *Deployment, process *host.Process, cluster http.RoundTripper) *container {
	c := &container{Deployment: d, spec: &d.Pod.Spec.Containers[0], process: process}
	c.console = &console.Console{Fakes: console.Fakes{Exec: c.exec, Logs: c.logs}, Cluster: c.askForConsole(cluster), Pods: process.Cluster(), Call: d.Call}
	c.box = &sandbox.Box{Owner: c, Hostname: d.Pod.Name}
	c.box.Network.Names = []string{d.Pod.Name, deployed.PodIP}
	c.box.Files.Visible, c.box.Files.Copied, c.box.Files.Mounts = d.Visible, d.Copied, c.mounts()
	c.box.Files.Folder, c.box.Files.Missed = c.spec.WorkingDir, process.Miss
	return c
}

// Run calls main.
func (c *container) Run() error {
	c.box.Enter()
	args, err := c.setEnvironment()
	if err != nil {
		return err
	}
	go c.watchOver()
	for _, note := range c.initialise(args) {
		c.process.Note(note)
	}
	c.Program.Main()
	return c.Ended("returned from main")
}

// Enter puts the calling goroutine into the container's box.
func (c *container) Enter() { c.box.Enter() }

// Process returns the process that the container's goroutines belong to.
func (c *container) Process() *host.Process { return c.process }

// Terminate sends SIGTERM, which ends a program that has not asked for it.
func (c *container) Terminate() {
	if !c.box.Signal(syscall.SIGTERM) {
		c.process.Exit(nil)
	}
}

// Kill asks the process's goroutines to end. It has been cut off already.
func (c *container) Kill() {
	if !c.wasReady {
		c.process.NeedAll()
	}
	c.box.Network.Close()
	// A handler that waits for a second signal would otherwise stay for ever, and keep the whole run in memory.
	c.box.Signal(syscall.SIGTERM)
	c.box.Signal(syscall.SIGTERM)
	klog.StopFlushDaemon() // The next start would wait for it, frozen, for ever.
}

// Exit is os.Exit.
func (c *container) Exit(code int) {
	c.process.Exit(c.Ended(fmt.Sprintf("exited with code %d", code)))
	c.awaitEnd()
}

// Panic is the end of a goroutine that did not recover.
func (c *container) Panic(value any) {
	c.process.Panic(value)
	select {} // Its deferred calls have run.
}

// awaitEnd ends the calling goroutine, once its deferred calls can no longer reach the cluster.
func (c *container) awaitEnd() {
	<-c.process.Done()
	runtime.Goexit()
}

// Print takes the process's output.
func (c *container) Print(text string) {
	for line := range strings.Lines(c.box.Files.Plain(text)) {
		if line = strings.TrimSpace(line); line != "" {
			c.log.add(line)
			c.process.Print(line)
		}
	}
}

// Logged takes an error that the process has logged.
func (c *container) Logged(line string) { c.log.add(c.box.Files.Plain(line)) }

// Refused takes what the process could not have.
func (c *container) Refused(ctx context.Context, what string) {
	if address, err := netip.ParseAddrPort(what); err == nil {
		if holder := c.holderOf(address.Addr().String()); holder != "" {
			c.process.Rename(what, fmt.Sprintf("port %d of %s", address.Port(), holder))
		}
	}
	c.process.Refuse(ctx, what)
}

// Sought takes a program that the process has looked for.
func (c *container) Sought(what string) { c.process.Seek(what) }

// Webhook returns what the process serves at a path of its webhook port, or nil.
func (c *container) Webhook(path string) http.Handler {
	if !c.serving.Load() {
		return nil
	}
	for _, server := range c.box.Servers() {
		if len(c.WebhookPorts) > 0 && !slices.Contains(c.WebhookPorts, server.Port) {
			continue
		}
		if mux, ok := server.Handler.(*http.ServeMux); ok {
			if _, pattern := mux.Handler(httptest.NewRequest(http.MethodPost, path, nil)); pattern == "" {
				continue
			}
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := c.serve(server.Handler, r.WithContext(c.process.Admitting(r.Context())))
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		})
	}
	return nil
}

// serve calls a handler on a goroutine of the process, which may die or be frozen meanwhile.
func (c *container) serve(handler http.Handler, request *http.Request) *httptest.ResponseRecorder {
	answer, done := httptest.NewRecorder(), make(chan struct{})
	go func() {
		defer close(done)
		c.box.Enter()
		c.process.Enter()
		defer func() {
			if value := recover(); value != nil { // As an http.Server does.
				answer.Code = http.StatusInternalServerError
			}
		}()
		handler.ServeHTTP(answer, request)
	}()
	select {
	case <-done:
		return answer
	case <-request.Context().Done():
	case <-c.process.Done():
	}
	unanswered := httptest.NewRecorder()
	unanswered.Code = http.StatusBadGateway
	return unanswered
}
