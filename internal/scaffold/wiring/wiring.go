package wiring

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// Wiring is Go source, in pieces, that sets up an operator as its main package does.
type Wiring struct {
	// File is the one that makes the manager.
	File string
	// Manager is what Setup calls the manager.
	Manager string
	// Setup is the body of a function with the result (err error), less its last return.
	Setup []string
	// Prelude holds the statements that Scheme and Options need.
	Prelude []string
	// Scheme is an expression, or empty if the manager is given none.
	Scheme string
	// Options are the manager's options that change what a controller sees.
	Options []Option
	// Declarations are the package-level ones that all the above need.
	Declarations []string
	// Imports holds all those of the main package; see [Needed].
	Imports []Import
	// Notes say what a person should look at.
	Notes []string
}

// An Option is a field of the manager's options and its value.
type Option struct{ Field, Value string }

// Read lifts the wiring out of the main package in dir. Package-level names
// that are taken in the test's package are changed.
func Read(dir string, taken []string) (*Wiring, error) {
	// The prelude and the setup edit the same statements differently, so each gets its own tree.
	forPrelude, err := parseProgram(dir, taken)
	if err != nil {
		return nil, err
	}
	forSetup, err := parseProgram(dir, taken)
	if err != nil {
		return nil, err
	}
	w := &Wiring{File: forSetup.file(), Manager: forSetup.manager.Name, Imports: forSetup.imports}
	used := slices.Concat(w.readOptions(forPrelude), w.readSetup(forSetup))
	if len(w.Setup) == 0 {
		return nil, fmt.Errorf("%s sets up nothing with its manager; make a controller with `kubebuilder create api` first", w.File)
	}
	w.Declarations = forSetup.declarations(used)
	w.noteOutsideWorld()
	return w, nil
}

// readSetup fills in Setup and returns the package-level names that it uses.
func (w *Wiring) readSetup(p *program) []string {
	p.adapt(adaptation{exit: "return err", config: p.manager.Name + ".GetConfig()", scheme: p.manager.Name + ".GetScheme()"})
	s := newSlice(p)
	for _, stmt := range p.body[p.creation+1:] {
		if mentions(stmt, p.manager) && !servesProbes(stmt) {
			s.keep(stmt)
		}
	}
	w.Setup = s.source()
	return s.used
}

// readOptions fills in Scheme, Options and Prelude and returns the package-level names that they use.
func (w *Wiring) readOptions(p *program) []string {
	p.adapt(adaptation{exit: "panic(err)"})
	s := newSlice(p)
	if scheme := p.option("Scheme"); scheme != nil {
		for _, stmt := range p.body[:p.creation] {
			if registersTypes(stmt) {
				s.keep(stmt)
			}
		}
		w.Scheme = s.expression(scheme)
	}
	for _, field := range []string{"Cache", "Client", "Controller"} {
		if value := p.option(field); value != nil {
			w.Options = append(w.Options, Option{field, s.expression(value)})
		}
	}
	if w.Prelude = s.source(); s.usesErr {
		w.Prelude = slices.Insert(w.Prelude, 0, "var err error")
	}
	return s.used
}

func (w *Wiring) noteOutsideWorld() {
	code := strings.Join(slices.Concat(w.Prelude, w.Setup, w.Declarations), "\n")
	if strings.Contains(code, "os.Getenv(") || strings.Contains(code, "os.LookupEnv(") {
		w.Notes = append(w.Notes, w.File+" reads environment variables, and so does the test; set them, or write their values in.")
	}
	for _, loader := range []string{"GetConfigOrDie(", "InClusterConfig(", "clientcmd."} {
		if strings.Contains(code, loader) {
			w.Notes = append(w.Notes, fmt.Sprintf("The test uses %s, which reaches a real cluster. Before you run it, pass %s.GetConfig() instead.",
				strings.TrimRight(loader, "(."), w.Manager))
		}
	}
}

// servesProbes reports whether a statement only concerns listeners, of which a run opens none.
func servesProbes(stmt ast.Stmt) bool {
	var probes, others bool
	calls(stmt, func(name string, call *ast.CallExpr) {
		switch {
		case name == "AddHealthzCheck" || name == "AddReadyzCheck" || name == "AddMetricsServerExtraHandler",
			name == "Add" && len(call.Args) == 1 && strings.Contains(strings.ToLower(lastName(call.Args[0])), "certwatcher"):
			probes = true
		case strings.HasPrefix(name, "Setup"):
			others = true
		}
	})
	return probes && !others
}

func registersTypes(stmt ast.Stmt) (found bool) {
	calls(stmt, func(name string, _ *ast.CallExpr) {
		found = found || name == "AddToScheme" || name == "Install"
	})
	return found
}
