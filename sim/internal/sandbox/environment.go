package sandbox

import (
	"maps"
	"slices"
	"sync"
)

// An Environment is a program's variables. The zero value is empty.
type Environment struct {
	mu     sync.Mutex
	values map[string]string
}

// Lookup is os.LookupEnv.
func (e *Environment) Lookup(name string) (string, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	value, ok := e.values[name]
	return value, ok
}

// Set is os.Setenv.
func (e *Environment) Set(name, value string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.values == nil {
		e.values = map[string]string{}
	}
	e.values[name] = value
}

// Unset is os.Unsetenv.
func (e *Environment) Unset(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.values, name)
}

// Clear is os.Clearenv.
func (e *Environment) Clear() {
	e.mu.Lock()
	defer e.mu.Unlock()
	clear(e.values)
}

// List is os.Environ.
func (e *Environment) List() (settings []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		settings = append(settings, name+"="+e.values[name])
	}
	return settings
}
