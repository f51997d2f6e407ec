// Package trace holds the record of a run: what each move was about, and what it
// changed. Nothing here is put into words until a run has failed.
package trace

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A Kind is a kind of entry.
type Kind uint8

// The kinds of entries. Those up to Note are moves. The others are what the
// simulator saw an operator do, and play no part in comparing traces.
const (
	Step Kind = iota
	Request
	Event
	Notification
	Start
	Builtin
	Fault
	Note
	End
	// A verbose run alone has these: a read of a cache, the arrival of a request's
	// answer, a line that an operator logs, and an event that a predicate drops.
	Read
	Reply
	Log
	Filter
)

// An Entry is one line of a trace.
type Entry struct {
	Kind Kind
	// At is the virtual time since the run began.
	At time.Duration
	// Name and Code are what two traces are compared by. A Log's Code is its level, and a Filter's counts those entries.
	Name string
	Code int

	// Actor is the operator, the built-in controller or the user.
	Actor     string
	Lane      string
	Reconcile *Reconcile
	Step      *step.Step

	// Verb is a request's, the type of an event, or what a note is about.
	Verb, Subresource string
	Object            Ref
	// Version is the object's resource version in an event or a read. For a read
	// of a whole kind, or a request, it is that up to which the caches had come.
	Version uint64
	Err     error
	// Refusal is why a built-in controller will try its work again.
	Refusal error
	Changes []*Change
	// Behind lists, in a verbose run, what the operator's caches lacked.
	Behind []*Change

	Departure *schedule.Departure
	Intrusion Intrusion
	// Tell, if set, puts a step or a fault into words.
	Tell func(*Entry) string
	Text string

	// The rest is set in a verbose run only. Stack is the user's code that acted, from the innermost call.
	Stack []Frame
	// Sent and Query are a request's.
	Sent  []byte
	Query url.Values
	// Held is what a Read found or a Notification gave, in the operator's own types. The objects are the cache's.
	Held []metav1.Object
	// Request is what a Reply answers, or the notification that a Filter drops.
	Request *Entry
	// Detail is the value of a panic, or the type of a predicate that is not the user's.
	Detail string
	// Replaced is set if the update that a Filter drops is from one object to another of the same name.
	Replaced bool
}

// IsMove reports whether the entry is a decision of the scheduler.
func (e *Entry) IsMove() bool { return e.Kind <= Note }

// IsLookup reports whether the entry's verb is one that only reads.
func (e *Entry) IsLookup() bool { return e.Verb == "get" || e.Verb == "list" || e.Verb == "watch" }

// FindsNothing reports whether the entry is a read of one object that is not there. Only a verbose run shows that of a cache.
func (e *Entry) FindsNothing() bool {
	return e.Verb == "get" && (e.Kind == Read && len(e.Held) == 0 || apierrors.IsNotFound(e.Err))
}

// UpTo returns the entries up to the one that stored the version, or all if none did.
func UpTo(entries []*Entry, version uint64) []*Entry {
	stored := func(c *Change) bool { return c.Version == version }
	if i := slices.IndexFunc(entries, func(e *Entry) bool { return slices.ContainsFunc(e.Changes, stored) }); i >= 0 {
		return entries[:i+1]
	}
	return entries
}

// A Ref names an object, or with no name a whole kind.
type Ref struct {
	Group, Kind, Namespace, Name string
}

// String leaves out the group, and the default namespace.
func (r Ref) String() string {
	switch {
	case r.Name == "":
		return r.Kind
	case r.Namespace == "" || r.Namespace == metav1.NamespaceDefault:
		return r.Kind + " " + r.Name
	default:
		return r.Kind + " " + r.Namespace + "/" + r.Name
	}
}

// NameMatches reports whether the name fits a pattern with * for a wildcard. The empty pattern fits all.
func (r Ref) NameMatches(pattern string) bool { return matches(pattern, r.Name) }

// NamespaceMatches is NameMatches for the namespace.
func (r Ref) NamespaceMatches(pattern string) bool { return matches(pattern, r.Namespace) }

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return pattern == "" || matched
}

// Key is a name that no other object shares, and that sorts well.
func (r Ref) Key() string { return r.Kind + "." + r.Group + "/" + r.Namespace + "/" + r.Name }

// A Role is a kind of writer.
type Role uint8

// The roles.
const (
	ByCluster Role = iota // the API server or a built-in controller
	ByUser
	ByOperator
	ByFault
)

// A Writer is who made a change.
type Writer struct {
	Role Role
	// Name is that of an operator, a controller or a fault.
	Name      string
	Operator  string
	Reconcile *Reconcile
}

// A Change is one stored change to an object.
type Change struct {
	Object Ref
	// Old is nil for a new object, and New for one that is gone.
	Old, New kinds.Object
	Version  uint64
	// Ordinal counts the changes under the object's name, from 1.
	Ordinal           int
	At                time.Duration
	By                *Writer
	Verb, Subresource string
	// Sent is the body of an operator's create, update or server-side apply, once that has been answered.
	Sent []byte
}

// Latest returns the object as it is after the change, or was at its end.
func (c *Change) Latest() kinds.Object {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// DeletionOf returns the change that began the end of an object, or nil unless that is gone at the end of a history.
func DeletionOf(object Ref, history []*Change) (began *Change) {
	for _, c := range slices.Backward(history) {
		switch {
		case c.Object != object:
		case began == nil && c.New != nil:
			return nil
		case c.Old.GetDeletionTimestamp() == nil:
			return c
		default:
			began = c
		}
	}
	return began
}

// A Reconcile is one call of a controller's Reconcile.
type Reconcile struct {
	Operator, Controller, Key string
	// Number counts the controller's reconciles, and Worker is the first that was free, both from 1.
	Number, Worker int
	// Serial counts the reconciles of a verbose run, from 1.
	Serial int
	// Reconciler is the user's, in a verbose run.
	Reconciler any
	Began      time.Time
	// Paced is set if a timer of the controller brought the reconcile about.
	Paced bool

	Requeue      bool
	RequeueAfter time.Duration
	Err          error
	// Terminal is set if the error is not to be retried.
	Terminal bool
}

func (r *Reconcile) String() string { return fmt.Sprintf("%s reconcile %d", r.Controller, r.Number) }
