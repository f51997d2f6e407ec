package probe

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/reconsim/reconsim/internal/exact/hook"
)

var wrapped bool

func init() {
	hook.Main.Set(func(main func()) {
		wrapped = true
		main()
	})
}

// tagged gives the test's goroutine a tag, and returns whether a caller has it.
func tagged(t *testing.T) (mine func() bool) {
	tag := &hook.Tag{}
	hook.Become(tag)
	t.Cleanup(func() { hook.Become(nil) })
	return func() bool { return hook.Current() == tag }
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestHookAroundMain(t *testing.T) { want(t, "main was wrapped", wrapped, true) }

func TestHookTagsAreInheritedAndFreeze(t *testing.T) {
	got := inRun(t, 1, func() any {
		tag, seen := &hook.Tag{Value: "a"}, []any{}
		see := func() { seen = append(seen, hook.Current().Value) }
		ctx, cancel := context.WithCancel(context.Background())
		hook.Become(tag)
		go see()
		context.AfterFunc(ctx, see)
		time.AfterFunc(time.Second, see)
		time.AfterFunc(time.Hour, see)
		hook.Become(nil)
		cancel()
		time.Sleep(time.Minute)
		tag.Frozen = true
		time.Sleep(2 * time.Hour)
		return seen
	})
	want(t, "tags", got, "[a a a]")
}

func TestHookFreezesWaiters(t *testing.T) {
	ticks := 0
	defer func() {
		want(t, "frozen goroutines remain", strings.Contains(fmt.Sprint(recover()), "deadlock"), true)
		want(t, "ticks", ticks, 4)
	}()
	inRun(t, 1, func() any {
		tag := &hook.Tag{}
		hook.Become(tag)
		go func() {
			for range time.Tick(time.Second) {
				ticks++
			}
		}()
		go func() {
			for never := make(chan int); ; ticks++ {
				select {
				case <-never:
				case <-time.After(time.Second):
				}
			}
		}()
		hook.Become(nil)
		time.Sleep(2500 * time.Millisecond)
		tag.Frozen = true
		time.Sleep(time.Minute)
		runtime.GC()
		return nil
	})
}

func TestHookFrozenWaitersLeaveLocksToOthers(t *testing.T) {
	var woken []string
	defer func() {
		_ = recover() // The frozen goroutines remain.
		want(t, "who was woken", fmt.Sprint(woken), "[new new new]")
	}()
	inRun(t, 1, func() any {
		var plain sync.Mutex
		var shared sync.RWMutex
		var group sync.WaitGroup
		start := func(name string) {
			plain, shared, group = sync.Mutex{}, sync.RWMutex{}, sync.WaitGroup{}
			plain.Lock()
			shared.Lock()
			group.Add(1)
			for _, wait := range []func(){plain.Lock, shared.RLock, group.Wait} {
				go func() {
					wait()
					woken = append(woken, name)
				}()
			}
			time.AfterFunc(time.Minute, func() {
				plain.Unlock()
				shared.Unlock()
				group.Done()
			})
		}
		tag := &hook.Tag{}
		hook.Become(tag)
		start("old")
		hook.Become(nil)
		time.Sleep(time.Second)
		tag.Frozen = true
		start("new")
		time.Sleep(time.Hour)
		return nil
	})
}

func TestHookOutsideAndProcessors(t *testing.T) {
	got := inRun(t, 1, func() any {
		var year int
		hook.Outside(func() { year = time.Now().Year() })
		runtime.GOMAXPROCS(4)
		return fmt.Sprint(year > 2000, time.Now().Year(), runtime.GOMAXPROCS(0))
	})
	want(t, "real clock, virtual year and processors", got, "true 2000 1")
}

func TestHookExitsAndPanics(t *testing.T) {
	mine, told := tagged(t), make(chan any)
	hook.Exit.Set(func(code int) int {
		if mine() {
			told <- code
			runtime.Goexit()
		}
		return code
	})
	hook.Panic.Set(func(value any) {
		if mine() {
			told <- value
			select {}
		}
	})
	go os.Exit(7)
	want(t, "exit", <-told, 7)
	go func() { panic("boom") }()
	want(t, "panic", <-told, "boom")
}

type variables map[string]string

func (v variables) Lookup(name string) (string, bool) { value, ok := v[name]; return value, ok }
func (v variables) Set(name, value string)            { v[name] = value }
func (v variables) Unset(name string)                 { delete(v, name) }
func (v variables) Clear()                            { clear(v) }
func (v variables) List() []string                    { return []string{fmt.Sprint(len(v))} }

func only[T any](mine func() bool, value T) (result T) {
	if mine() {
		return value
	}
	return result
}

func TestHookProcess(t *testing.T) {
	mine, refused := tagged(t), errors.New("refused")
	env := variables{"A": "1", "B": "2"}
	hook.Env.Set(func() hook.Environment { return only[hook.Environment](mine, env) })
	want(t, "changing variables", errors.Join(os.Setenv("C", "3"), os.Unsetenv("B")), nil)
	_, path := os.LookupEnv("PATH")
	want(t, "environment", fmt.Sprint(os.ExpandEnv("$A$B$C"), path, os.Environ()), "13false [2]")
	os.Clearenv()
	want(t, "variables left", len(env), 0)

	hook.Hostname.Set(func() string { return only(mine, "pod") })
	hook.Getpid.Set(func() int { return only(mine, 1) })
	name, _ := os.Hostname()
	want(t, "identity", fmt.Sprint(name, os.Getpid()), "pod1")

	hook.Program.Set(func(string) error { return only(mine, refused) })
	_, looked := exec.LookPath("true")
	_, started := os.StartProcess("/bin/true", nil, &os.ProcAttr{})
	_, forked := syscall.ForkExec("/bin/true", nil, nil)
	for _, err := range []error{looked, started, forked, exec.Command("/bin/true").Run(), syscall.Exec("/bin/false", nil, nil)} {
		want(t, fmt.Sprint(err), errors.Is(err, refused), true)
	}

	var calls []string
	note := func(call string) bool { calls = append(calls, call); return mine() }
	hook.Notify.Set(func(chan<- os.Signal, []os.Signal) bool { return note("notify") })
	hook.Stop.Set(func(chan<- os.Signal) bool { return note("stop") })
	hook.Reset.Set(func() bool { return note("reset") })
	hook.Signal.Set(func(int, os.Signal) bool { return note("signal") })
	hook.Redefine.Set(mine)
	hook.Write.Set(func(_ *os.File, text string) bool { return mine() && strings.HasPrefix(text, "!") && note(text) })
	c := make(chan os.Signal, 1)
	signal.Notify(c, os.Interrupt)
	signal.Stop(c)
	signal.Reset()
	self, _ := os.FindProcess(syscall.Getpid())
	_ = self.Signal(syscall.Signal(0))
	fmt.Fprint(os.Stderr, "!")
	want(t, "calls", fmt.Sprint(calls), "[notify stop reset signal !]")
	flag.Int("twice", 1, "")
	flag.Int("twice", 2, "")
	want(t, "flag", flag.Lookup("twice").DefValue, "2")

	key := &rsa.PrivateKey{}
	hook.RSAKey.Set(func(int) *rsa.PrivateKey { return only(mine, key) })
	made, _ := rsa.GenerateKey(rand.Reader, 2048)
	want(t, "key", made, key)
}

func TestHookFiles(t *testing.T) {
	asked, used := t.TempDir(), t.TempDir()
	mine := tagged(t)
	hook.Path.Set(func(name string, _ bool) string {
		if rest, ok := strings.CutPrefix(name, asked); ok && mine() {
			return used + rest
		}
		return name
	})
	at := func(name string) string { return filepath.Join(asked, name) }
	errorOf := func(_ any, err error) error { return err }
	want(t, "file operations", errors.Join(
		os.MkdirAll(at("d/e"), 0o700), os.WriteFile(at("a"), []byte("ab"), 0o600), os.Rename(at("a"), at("b")),
		os.Chmod(at("b"), 0o640), os.Chown(at("b"), -1, -1), os.Lchown(at("b"), -1, -1), os.Chtimes(at("b"), time.Now(), time.Now()),
		os.Truncate(at("b"), 1), os.Link(at("b"), at("c")), os.Symlink(at("b"), at("l")), errorOf(os.Readlink(at("l"))),
		errorOf(os.Stat(at("l"))), errorOf(os.Lstat(at("l"))), errorOf(os.ReadDir(at("d"))), errorOf(os.OpenRoot(at("d"))),
		os.Remove(at("c")), os.RemoveAll(at("d")),
	), nil)
	hook.Become(nil)
	untouched, _ := filepath.Glob(at("*"))
	left, _ := filepath.Glob(used + "/*")
	want(t, fmt.Sprint(untouched, left), len(untouched) == 0 && slices.Equal(left, []string{used + "/b", used + "/l"}), true)
}

type answer int

func (a answer) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: int(a), Body: io.NopCloser(strings.NewReader(""))}, nil
}

func TestHookNetwork(t *testing.T) {
	own, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	address := own.Addr().(*net.TCPAddr)
	mine := tagged(t)
	refuse := func(point string) error { return only(mine, errors.New("refused by "+point)) }
	hook.Dial.Set(func(context.Context, string, string) (net.Conn, error) { return nil, refuse("dial") })
	hook.Listen.Set(func(string, string) (net.Listener, error) { return nil, refuse("listen") })
	hook.Socket.Set(func(string, net.Addr, net.Addr) error { return refuse("socket") })
	hook.Lookup.Set(func(string) ([]net.IPAddr, error) { return only(mine, []net.IPAddr{{IP: net.IPv4(127, 0, 0, 9)}}), nil })
	hook.CNAME.Set(func(host string) (string, error) { return only(mine, host+".test."), nil })
	hook.Route.Set(func(*http.Transport, *http.Request) http.RoundTripper {
		return only[http.RoundTripper](mine, answer(418))
	})

	refusedBy := func(_ any, err error) string {
		_, point, _ := strings.Cut(fmt.Sprint(err), "refused by ")
		return point
	}
	want(t, "Dial", refusedBy(net.Dial("tcp", address.String())), "dial")
	want(t, "Listen", refusedBy(net.Listen("tcp", "127.0.0.1:0")), "listen")
	want(t, "DialTCP", refusedBy(net.DialTCP("tcp", nil, address)), "socket")
	want(t, "ListenPacket", refusedBy(net.ListenPacket("udp", "127.0.0.1:0")), "socket")
	want(t, "LookupHost", fmt.Sprint(net.LookupHost("localhost")), "[127.0.0.9] <nil>")
	want(t, "LookupCNAME", fmt.Sprintln(net.LookupCNAME("localhost")), "localhost.test. <nil>\n")
	want(t, "LookupIP", fmt.Sprint(net.LookupIP("localhost")), "[127.0.0.9] <nil>")
	response, err := http.Get("http://" + address.String())
	want(t, fmt.Sprint("Get: ", err), err == nil && response.StatusCode == 418, true)

	var served net.Listener
	hook.Serve.Set(func(_ *http.Server, l net.Listener) { served = l; l.Close() })
	_ = new(http.Server).Serve(own)
	want(t, "Serve", served, own)
}

// inChild reports whether this is a process of the test's own, which it otherwise starts.
func inChild(t *testing.T) bool {
	if os.Getenv("PROBE_CHILD") != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "PROBE_CHILD=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func TestHookLoosen(t *testing.T) {
	if !inChild(t) {
		return
	}
	hook.Loosen()
	outside := make(chan int)
	var earlier chan int
	inRun(t, 1, func() any { earlier = make(chan int, 1); return nil })
	got := inRun(t, 1, func() any {
		go func() { earlier <- <-outside }()
		time.Sleep(time.Hour)
		outside <- 5
		return <-earlier
	})
	want(t, "passed on", got, "5")
}

func TestHookJoin(t *testing.T) {
	if !inChild(t) {
		return
	}
	hook.Join(time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))
	c := make(chan int)
	go func() { time.Sleep(24 * time.Hour); c <- 2 }()
	time.Sleep(48 * time.Hour)
	var sent int
	hook.Outside(func() { sent = <-c })
	if sent != 2 || time.Now().UTC().Day() != 3 {
		os.Exit(1)
	}
	os.Exit(0)
}
