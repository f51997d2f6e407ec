package compat

import (
	"fmt"
	"sync"
)

// Sources gives the controllers of a manager, and their sources, names that are the
// same at every start. Handlers register from racing goroutines, so that order
// cannot name them. But a builder adds its controller to the manager and then asks
// for the cache once for each source.
//
// A raw source asks before its controller is added, so its name is only a name:
// it does not say whose the source is.
type Sources struct {
	mu          sync.Mutex
	controllers map[string]int
	last        string
	asked       int
}

// Added takes note of a controller, and returns a name that no other of the manager has.
func (s *Sources) Added(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.controllers == nil {
		s.controllers = map[string]int{}
	}
	if s.controllers[name]++; s.controllers[name] > 1 {
		name = fmt.Sprintf("%s-%d", name, s.controllers[name])
	}
	s.last, s.asked = name, 0
	return name
}

// Next names the source for which the manager is being asked for its cache.
func (s *Sources) Next() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	return fmt.Sprintf("%s#%d", s.last, s.asked)
}
