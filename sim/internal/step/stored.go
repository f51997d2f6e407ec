package step

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
)

// arguments are those of a step in a replay file.
type arguments struct {
	Patch   string               `json:"patch,omitempty"`
	Options metav1.DeleteOptions `json:"options,omitzero"`
	For     time.Duration        `json:"forNanos,omitempty"`
	Fault   Fault                `json:"fault,omitzero"`
}

// Stored returns the step as a replay file holds it. Of a function that is only its name,
// and so it is of an object that [Withhold] has marked.
func (s *Step) Stored() reports.ReplayStep {
	if s.withheld {
		return reports.ReplayStep{Index: s.Index, Verb: string(s.Verb), Object: mustJSON(reference(s.Object).Object), Withheld: true}
	}
	return s.whole()
}

func (s *Step) whole() reports.ReplayStep {
	stored := reports.ReplayStep{Index: s.Index, Verb: string(s.Verb), Name: s.Name}
	if s.Object != nil {
		stored.Object = mustJSON(s.Object.Object)
	}
	if args := (arguments{s.Patch, s.Options, s.For, s.Fault}); !reflect.ValueOf(args).IsZero() {
		stored.Args = mustJSON(args)
	}
	return stored
}

// Identity is the same for steps that do the same at the same place.
func (s *Step) Identity() string {
	if s.identity == "" {
		s.identity = fmt.Sprintf("%x", sha256.Sum256(mustJSON(s.whole())))
	}
	return s.identity
}

func mustJSON[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a prepared step has no JSON form: %v: %v", value, err))
	}
	return data
}

// Restore is the inverse of Stored. It finds functions and Secrets, by name, among own.
func Restore(stored reports.ReplayStep, own []*Step) (*Step, error) {
	s := &Step{Index: stored.Index, Verb: Verb(stored.Verb), Name: stored.Name}
	if s.HoldsCode() {
		return s.among(own)
	}
	switch s.Verb {
	case Apply, Patch, Delete, Assert, Error:
		s.Object = &unstructured.Unstructured{}
		if err := s.Object.UnmarshalJSON(stored.Object); err != nil {
			return nil, fmt.Errorf("its object cannot be read: %w", err)
		}
		if stored.Withheld {
			return s.fromSource(own)
		}
	default:
	}
	var args arguments
	if len(stored.Args) > 0 {
		if err := json.Unmarshal(stored.Args, &args); err != nil {
			return nil, fmt.Errorf("its args cannot be read: %w", err)
		}
	}
	s.Patch, s.Options, s.For, s.Fault = args.Patch, args.Options, args.For, args.Fault
	if s.isAmong(own) {
		s.From = own[s.Index].From
	}
	return s, s.validate()
}

// among finds the step with the same verb and name, at the same place if it can.
func (s *Step) among(own []*Step) (*Step, error) {
	same := func(other *Step) bool { return other.Verb == s.Verb && other.Name == s.Name }
	i := s.Index
	if i < 0 || i >= len(own) || !same(own[i]) {
		i = slices.IndexFunc(own, same)
	}
	if i < 0 {
		return nil, fmt.Errorf("it is a function, so it has to be among the steps given, and %s is not", s)
	}
	found := *own[i]
	found.Index, found.identity = s.Index, ""
	return &found, nil
}

// A List is steps that hold no function, which can be sent to another process as JSON.
type List []*Step

// MarshalJSON writes the steps whole.
func (l List) MarshalJSON() ([]byte, error) {
	stored := make([]reports.ReplayStep, len(l))
	for i, s := range l {
		stored[i] = s.whole()
	}
	return json.Marshal(stored)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (l *List) UnmarshalJSON(data []byte) error {
	var stored []reports.ReplayStep
	err := json.Unmarshal(data, &stored)
	*l = make(List, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		(*l)[i], err = Restore(stored[i], nil)
	}
	return err
}
