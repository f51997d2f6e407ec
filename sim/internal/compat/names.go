package compat

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	_ "unsafe" // For go:linkname.

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/config"
)

// controller-runtime refuses a controller whose name the program has seen, and
// nothing exported clears the names.
var (
	//go:linkname usedNames sigs.k8s.io/controller-runtime/pkg/controller.usedNames
	usedNames sets.Set[string]
	//go:linkname usedNamesLock sigs.k8s.io/controller-runtime/pkg/controller.nameLock
	usedNamesLock sync.Mutex
)

// SwapNames replaces the controller names that the program has seen.
func SwapNames(names sets.Set[string]) (old sets.Set[string]) {
	usedNamesLock.Lock()
	defer usedNamesLock.Unlock()
	old, usedNames = usedNames, names
	return old
}

// making is held from when controller.New asks a manager for its options until it
// adds the controller. In between it only computes.
var making sync.Mutex

// Names are the controller names of one simulated process, among several in the program.
//
// A controller does not keep whether it was told to skip the validation of its name.
// So each is made against an empty set of names, which afterwards shows whether it was.
type Names struct {
	// claimed are those of its hooked managers' controllers, and loose the others.
	claimed, loose sets.Set[string]
	// aside is the program's set, while this process holds making.
	aside atomic.Pointer[sets.Set[string]]
}

// NewNames returns the names of a process that has no controller yet.
func NewNames() *Names { return &Names{claimed: sets.New[string](), loose: sets.New[string]()} }

// Use has the library check names against this process's from now on. It is for a
// process whose manager is out of reach, whenever that process is about to run.
func (n *Names) Use() {
	n.Release()
	making.Lock()
	defer making.Unlock()
	SwapNames(n.loose)
}

// Options is for a manager's GetControllerOptions to return, in place of its own.
func (n *Names) Options(own config.Controller) config.Controller {
	if !calledByControllerNew() {
		// Such a controller may never be added, so its name cannot be looked at.
		own.SkipNameValidation = ptr.To(true)
		return own
	}
	n.Release()
	making.Lock()
	n.aside.Store(ptr.To(SwapNames(nil)))
	return own
}

// callSites remembers which stacks are those of controller.New, since naming their functions is slow.
var callSites sync.Map

func calledByControllerNew() bool {
	var callers [4]uintptr
	n := runtime.Callers(3, callers[:])
	is, known := callSites.Load(callers)
	if !known {
		is = isControllerNew(slices.Clone(callers[:n]))
		callSites.Store(callers, is)
	}
	return is.(bool)
}

func isControllerNew(callers []uintptr) bool {
	frames := runtime.CallersFrames(callers)
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "sigs.k8s.io/controller-runtime/pkg/controller.NewTyped[") {
			return true
		}
	}
	return false
}

// Claim is for a manager's Add. It refuses a name as the library would in a process of its own.
func (n *Names) Claim(name string) error {
	if !n.Release().Has(name) {
		return nil
	}
	usedNamesLock.Lock()
	defer usedNamesLock.Unlock()
	if n.claimed.Has(name) {
		return fmt.Errorf("controller with name %s already exists, which controller-runtime refuses in production too; "+
			"give one of the two another name with Named, or set SkipNameValidation", name)
	}
	n.claimed.Insert(name)
	return nil
}

// Release lets other processes make controllers, and returns the names that were
// validated meanwhile. It also ends a controller.New that failed before Add.
func (n *Names) Release() (validated sets.Set[string]) {
	aside := n.aside.Swap(nil)
	if aside == nil {
		return nil
	}
	defer making.Unlock()
	return SwapNames(*aside)
}
