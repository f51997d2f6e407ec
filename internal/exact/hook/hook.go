package hook

import (
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// overlay has the methods that exact mode adds to [runtime.Frames]. Asking a
// type for them needs no build tag and no linkname.
type overlay interface {
	ReconsimHooks(func(string) any)
	ReconsimLoosen()
	ReconsimTag() *rawTag
	ReconsimSetTag(*rawTag)
	ReconsimOutside(func())
	ReconsimJoin(now int64, readers []string)
}

var patched, active = any(new(runtime.Frames)).(overlay)

// Active reports whether the program was built in exact mode.
func Active() bool { return active }

// The table is copied to be changed, so that reading it takes no lock.
var (
	table    atomic.Pointer[map[string]any]
	changing sync.Mutex
)

// A Point is a place in patched code that calls a function of type F, if one is set.
type Point[F any] struct{ name string }

// Named returns the point that a patch.Hook has made. F must be the signature given there.
func Named[F any](name string) Point[F] { return Point[F]{name} }

// Set has the point call f from now on.
func (p Point[F]) Set(f F) {
	changing.Lock()
	defer changing.Unlock()
	hooks := map[string]any{}
	old := table.Load()
	if old != nil {
		maps.Copy(hooks, *old)
	}
	hooks[p.name] = f
	table.Store(&hooks)
	if old == nil && active {
		patched.ReconsimHooks(func(name string) any { return (*table.Load())[name] })
	}
}

// Outside calls f in no bubble, so its clock and the goroutines that it starts are real.
// The caller's bubble cannot become idle meanwhile.
func Outside(f func()) {
	if active {
		patched.ReconsimOutside(f)
	} else {
		f()
	}
}

// Loosen lets runs live with what libraries keep in package variables, for good. A wait
// for a descriptor, or for a channel from outside the bubble, counts as idle, and
// using a channel from another bubble is no longer fatal. It needs exact mode.
func Loosen() { patched.ReconsimLoosen() }

// Join moves the calling goroutine, for good, into a new bubble whose clock reads now.
// A goroutine that was started with a function whose name begins with one of readers
// is idle while it waits for a descriptor. It needs exact mode, and works once.
func Join(now time.Time, readers ...string) { patched.ReconsimJoin(now.UnixNano(), readers) }
