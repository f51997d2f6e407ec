package exact

import (
	_ "embed"
	"fmt"

	"github.com/reconsim/reconsim/internal/patch"
)

//go:embed hooks.go.txt
var hookedRuntime string

// runtimeHooks and libraryHooks are the points of package hook, which says what
// each is for. They do nothing until it sets them.
var runtimeHooks = []patch.Patch{
	in("runtime/rand.go").Appending(hookedRuntime),
	in("runtime/runtime2.go", after("; exactIdle bool", "; reconsimTag *reconsimTag")),
	in("runtime/proc.go",
		after("newg.bubble = callergp.bubble", "; newg.reconsimTag = callergp.reconsimTag"),
		after("\tgp.bubble = nil", "; gp.reconsimTag = nil"),
		after("between Ms here.\n\tmcall(park_m)", "; if gp.reconsimTag != nil { reconsimWoke(gp, reason) }"),
		replace("laying down the runtime\n\tfn()",
			"laying down the runtime\n\t"+`if h, ok := ReconsimHook("main").(func(func())); ok { h(fn) } else { fn() }`),
	),
	in("runtime/sema.go", after("s, t0, tailtime := root.dequeue(addr)",
		"; for s != nil && reconsimFrozen(s.g) { root.nwait.Add(-1); s, t0, tailtime = root.dequeue(addr) }")),
	in("runtime/panic.go", before("preprintpanics(&p)", `if h, ok := ReconsimHook("panic").(func(any)); ok { h(p.arg) };`)),
	in("time/sleep.go", after("func AfterFunc(d Duration, f func()) *Timer {", bind)),
	in("context/context.go", after("func AfterFunc(ctx Context, f func()) (stop func() bool) {", bind)),

	// Finalizers and signals come from outside, and may touch a bubble that is the whole process.
	in("runtime/chan.go", patch.Edit{
		Old: "getg().bubble != c.bubble {", New: "getg().bubble != c.bubble && !reconsimShared(c.bubble) {", Times: 5,
	}),
	in("runtime/select.go", replace("getg().bubble != cas.c.bubble {", "getg().bubble != cas.c.bubble && !reconsimShared(cas.c.bubble) {")),
	in("runtime/time.go", replace("getg().bubble == nil {\n\t\tfatal(\"stop of", "getg().bubble == nil && reconsim.whole == nil {\n\t\tfatal(\"stop of")),
	in("runtime/synctest.go", after("lockInit(&bubble.timers.mu, lockRankTimers)", "; wholeMade(bubble)")),
}

// bind makes f, which a new goroutine will call, run with the caller's tag.
const bind = "if tag, plain := " + patch.Runtime + ".ReconsimTag(), f; tag != nil { " +
	"f = func() { if " + patch.Runtime + ".ReconsimBecome(tag) { plain() } } };"

var libraryHooks = []patch.Patch{
	// The process.
	in("os/proc.go", patch.Hook("func Exit(code int) {", "os.Exit", "func(int) int", "code = h(code)")),
	in("os/env.go",
		environment("func Getenv(key string) string {", "v, _ := e.Lookup(key); return v"),
		environment("func LookupEnv(key string) (string, bool) {", "return e.Lookup(key)"),
		environment("func Setenv(key, value string) error {", "e.Set(key, value); return nil"),
		environment("func Unsetenv(key string) error {", "e.Unset(key); return nil"),
		environment("func Clearenv() {", "e.Clear(); return"),
		environment("func Environ() []string {", "return e.List()"),
	),
	in("syscall/env_unix.go", belowPackageOS),
	in("syscall/env_windows.go", belowPackageOS),
	in("os/sys.go", patch.Hook("func Hostname() (name string, err error) {", "os.Hostname", "func() string", `if name = h(); name != "" { return }`)),
	in("os/exec.go",
		patch.Hook("func Getpid() int {", "os.Getpid", "func() int", "if pid := h(); pid != 0 { return pid }"),
		patch.Hook("func (p *Process) Signal(sig Signal) error {", "os.Signal", "func(int, Signal) bool", "if h(p.Pid, sig) { return nil }"),
		program("func StartProcess(name string, argv []string, attr *ProcAttr) (*Process, error) {", "name", "nil, err"),
	),
	in("os/exec/exec.go", program("func (c *Cmd) Start() error {", "c.Path", "err")),
	in("os/exec/lookpath.go", program("func LookPath(file string) (string, error) {", "file", `"", &Error{file, err}`)),
	in("syscall/exec_unix.go",
		program("func forkExec(argv0 string, argv []string, attr *ProcAttr) (pid int, err error) {", "argv0", "0, err"),
		program("func Exec(argv0 string, argv []string, envv []string) (err error) {", "argv0", "err"),
	),
	in("os/signal/signal.go",
		patch.Hook("func Notify(c chan<- os.Signal, sig ...os.Signal) {", "signal.Notify", "func(chan<- os.Signal, []os.Signal) bool", "if h(c, sig) { return }"),
		patch.Hook("func Stop(c chan<- os.Signal) {", "signal.Stop", "func(chan<- os.Signal) bool", "if h(c) { return }"),
		patch.Hook("func cancel(sigs []os.Signal, action func(int)) {", "signal.Reset", "func() bool", "if h() { return }"),
	),
	in("flag/flag.go", patch.Hook("_, alreadythere := f.formal[name]\n", "flag.Redefine", "func() bool", "alreadythere = alreadythere && !h()")),

	// Files.
	in("os/file.go",
		patch.Hook("func (f *File) Write(b []byte) (n int, err error) {", "os.Write", "func(*File, string) bool",
			"if (f == Stdout || f == Stderr) && h(f, string(b)) { return len(b), nil }"),
		paths("func OpenFile(name string, flag int, perm FileMode) (*File, error) {", "flag&(O_WRONLY|O_RDWR|O_CREATE|O_TRUNC) != 0", "name"),
		paths("func openDir(name string) (*File, error) {", reads, "name"),
		paths("func Readlink(name string) (string, error) {", reads, "name"),
		paths("func Chdir(dir string) error {", reads, "dir"),
		paths("func Mkdir(name string, perm FileMode) error {", writes, "name"),
		paths("func Rename(oldpath, newpath string) error {", writes, "oldpath", "newpath"),
		paths("func Chmod(name string, mode FileMode) error {", writes, "name"),
	),
	in("os/stat.go",
		paths("func Stat(name string) (FileInfo, error) {", reads, "name"),
		paths("func Lstat(name string) (FileInfo, error) {", reads, "name"),
	),
	in("os/file_posix.go",
		paths("func Chown(name string, uid, gid int) error {", writes, "name"),
		paths("func Lchown(name string, uid, gid int) error {", writes, "name"),
		paths("func Chtimes(name string, atime time.Time, mtime time.Time) error {", writes, "name"),
	),
	in("os/file_unix.go", ofEachSystem...),
	in("os/file_windows.go", ofEachSystem...),
	in("os/path.go", paths("func RemoveAll(path string) error {", writes, "path")),
	in("os/root.go", paths("func OpenRoot(name string) (*Root, error) {", writes, "name")),

	// The network.
	in("net/dial.go",
		patch.Hook("func (d *Dialer) DialContext(ctx context.Context, network, address string) (Conn, error) {",
			"net.Dial", "func(context.Context, string, string) (Conn, error)", "if c, err := h(ctx, network, address); c != nil || err != nil { return c, err }"),
		patch.Hook("func (lc *ListenConfig) Listen(ctx context.Context, network, address string) (Listener, error) {",
			"net.Listen", "func(string, string) (Listener, error)", "if l, err := h(network, address); l != nil || err != nil { return l, err }"),
	),
	in("net/lookup.go",
		lookup("func (r *Resolver) lookupIPAddr(ctx context.Context, network, host string) ([]IPAddr, error) {", "return found, err"),
		lookup("func (r *Resolver) LookupHost(ctx context.Context, host string) (addrs []string, err error) {",
			"for _, a := range found { addrs = append(addrs, a.String()) }; return addrs, err"),
		patch.Hook("func (r *Resolver) LookupCNAME(ctx context.Context, host string) (string, error) {",
			"net.CNAME", "func(string) (string, error)", `if name, err := h(host); name != "" || err != nil { return name, err }`),
	),
	in("net/sock_posix.go", patch.Hook("ctrlCtxFn func(context.Context, string, string, syscall.RawConn) error) (fd *netFD, err error) {",
		"net.Socket", "func(string, Addr, Addr) error", "if err := h(net, laddr, raddr); err != nil { return nil, err }")),
	in("net/http/roundtrip.go", patch.Hook("func (t *Transport) RoundTrip(req *Request) (*Response, error) {",
		"http.Route", "func(*Transport, *Request) RoundTripper", "if to := h(t, req); to != nil { return to.RoundTrip(req) }")),
	in("net/http/server.go", patch.Hook("func (s *Server) Serve(l net.Listener) error {", "http.Serve", "func(*Server, net.Listener)", "h(s, l)")),

	in("crypto/rsa/rsa.go", patch.Hook("func GenerateKey(random io.Reader, bits int) (*PrivateKey, error) {",
		"rsa.GenerateKey", "func(int) *PrivateKey", "if key := h(bits); key != nil { return key, nil }")),
}

// belowPackageOS is for libraries of flags that ask package syscall for a variable. Package time does so once for the whole process.
var belowPackageOS = environment("func Getenv(key string) (value string, found bool) {", `if key != "TZ" && key != "ZONEINFO" { return e.Lookup(key) }`)

var ofEachSystem = []patch.Edit{
	paths("func Truncate(name string, size int64) error {", writes, "name"),
	paths("func Remove(name string) error {", writes, "name"),
	paths("func Link(oldname, newname string) error {", writes, "oldname", "newname"),
	patch.Hook("func Symlink(oldname, newname string) error {", "os.Path", "func(string, bool) string",
		"newname = h(newname, true); if len(oldname) > 0 && IsPathSeparator(oldname[0]) { oldname = h(oldname, true) }"),
}

const reads, writes = "false", "true"

func paths(anchor, write string, parameters ...string) patch.Edit {
	var code string
	for _, name := range parameters {
		code += fmt.Sprintf("%s = h(%[1]s, %s);", name, write)
	}
	return patch.Hook(anchor, "os.Path", "func(string, bool) string", code)
}

func environment(anchor, code string) patch.Edit {
	const methods = "interface{ Lookup(string) (string, bool); Set(string, string); Unset(string); Clear(); List() []string }"
	return patch.Hook(anchor, "os.Env", "func() "+methods, "if e := h(); e != nil { "+code+" }")
}

func program(anchor, name, results string) patch.Edit {
	return patch.Hook(anchor, "os.Program", "func(string) error", fmt.Sprintf("if err := h(%s); err != nil { return %s }", name, results))
}

func lookup(anchor, code string) patch.Edit {
	return patch.Hook(anchor, "net.Lookup", "func(string) ([]IPAddr, error)", "if found, err := h(host); found != nil || err != nil { "+code+" }")
}
