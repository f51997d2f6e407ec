package world

import (
	"fmt"
	"runtime/debug"
)

// An Escape is a way out of the user's test code that is not a return: a failed assertion, as a rule.
type Escape struct {
	// Where names the code.
	Where string
	// Check is the one that the code judges for, if any.
	Check string
	// Value is that of the panic. It is nil after runtime.Goexit.
	Value any
	Stack string
}

func (e *Escape) Error() string {
	if e.Value == nil {
		return e.Where + " ended its goroutine, as t.Fatal does"
	}
	return fmt.Sprintf("%s panicked: %v", e.Where, e.Value)
}

// Guard calls the user's test code, and ends the run if that does not return. It may
// be called on any goroutine.
func (w *World) Guard(where string, f func()) { w.guard("", where, f) }

func (w *World) guard(check, where string, f func()) {
	Catch(where, f, func(escape *Escape) {
		escape.Check = check
		w.Post(func() { w.Stop(escape) })
	})
}

// Catch calls the user's test code, and then escaped if that does not return.
func Catch(where string, f func(), escaped func(*Escape)) {
	returned := false
	defer func() {
		if value := recover(); !returned {
			escaped(&Escape{Where: where, Value: value, Stack: string(debug.Stack())})
		}
	}()
	f()
	returned = true
}
