// Package reboot initialises a project's packages again, so that a start of its main
// finds the package variables as a new process would. Package rewrite makes the code
// that registers them here.
//
// The variables of dependencies keep their values. So do those of a package whose
// initialisation cannot be repeated, because it panics the second time.
package reboot

import (
	"fmt"
	"reflect"
)

// VisibleVariable lists the folders that packages may read while they are first initialised.
const VisibleVariable = "RECONSIM_VISIBLE"

type registered struct {
	path       string
	initialise func()
	variables  []any
	// kept says why the package is left as it is.
	kept string
}

// packages are in the order in which Go initialised them.
var packages []*registered

// Register adds a package, with pointers to its variables.
func Register(path string, initialise func(), variables ...any) {
	packages = append(packages, &registered{path: path, initialise: initialise, variables: variables})
}

// Run initialises every package again. It says which ones kept their variables, and why.
func Run() (notes []string) {
	for _, p := range packages {
		if p.kept == "" {
			p.run()
		}
		if p.kept != "" {
			notes = append(notes, fmt.Sprintf("package %s keeps its variables across restarts, since initialising it again panics: %s", p.path, p.kept))
		}
	}
	return notes
}

func (p *registered) run() {
	saved := make([]reflect.Value, len(p.variables))
	for i, pointer := range p.variables {
		variable := reflect.ValueOf(pointer).Elem()
		saved[i] = reflect.New(variable.Type()).Elem()
		saved[i].Set(variable)
		variable.SetZero()
	}
	defer func() {
		if r := recover(); r != nil {
			p.kept = fmt.Sprint(r)
			for i, pointer := range p.variables {
				reflect.ValueOf(pointer).Elem().Set(saved[i])
			}
		}
	}()
	p.initialise()
}
