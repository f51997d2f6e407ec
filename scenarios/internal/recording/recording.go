package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/packed"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// MaxChanges is the most changes that a recording may come to.
const MaxChanges = 50_000

// Options say what a recording is replayed into, and how much of it.
type Options struct {
	// Catalog holds the kinds that are served. It learns those that the recording defines.
	Catalog *catalog.Catalog
	// Existing holds the objects that the scenario has made so far. Read updates it.
	Existing map[Key]bool
	// Operators name the operators under test, whose part is found and left out.
	Operators []string
	// SkipWriters, unless nil, name that part instead: globs for user names, programs and field managers.
	SkipWriters []string
	// Kinds and Namespaces, unless empty, are the only ones replayed.
	Kinds      []schema.GroupKind
	Namespaces []string
	// MaxGap, unless zero, shortens longer pauses.
	MaxGap time.Duration
	// DisableBuiltins and EnableBuiltins say which controllers of the cluster run. What the others did is replayed.
	DisableBuiltins, EnableBuiltins []string
}

// A Key identifies an object.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// KeyOf returns an object's key.
func KeyOf(object client.Object) Key {
	return Key{object.GetObjectKind().GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
}

// OwnerKeys returns the keys that an owner of an object may have: in its namespace, or in none.
func OwnerKeys(object metav1.Object, owner metav1.OwnerReference) []Key {
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	return []Key{{kind, object.GetNamespace(), owner.Name}, {kind, "", owner.Name}}
}

// A Verb says what a change does.
type Verb string

// The verbs.
const (
	Apply  Verb = "apply"  // creates the Whole object; its owner references have no UIDs
	Patch  Verb = "patch"  // merges Patch into the object that Object names
	Own    Verb = "own"    // replaces the owner references with those of Object
	Delete Verb = "delete" // deletes the object that Object names
)

// A Change is one action of a user.
type Change struct {
	Verb        Verb
	Object      *packed.Object
	Patch       map[string]any
	Propagation metav1.DeletionPropagation // "" for the kind's default
	// IfExists marks a change to an object that no earlier change makes.
	IfExists bool
	// After is the pause since the change before.
	After time.Duration
	Place input.Place

	at time.Time // zero if the recording does not say
}

// Whole returns the object unpacked, with those of its owners that the recording provides.
func (c Change) Whole() *unstructured.Unstructured {
	object := c.Object.Unpack()
	object.SetOwnerReferences(c.Object.GetOwnerReferences())
	return object
}

// A Recording is what users did, in an order that works.
type Recording struct {
	Changes []Change
	// Summary says how many records were replayed, and how many were skipped, by whom and why.
	Summary string
	// Warnings say what could not be replayed, and what was guessed.
	Warnings []string
}

// Read reads a recording. One that holds no change of a user is an error, which says what it holds instead.
func Read(path string, options Options) (*Recording, error) {
	return read(path, func() (io.ReadCloser, error) { return input.Open(path) }, options)
}

func read(file string, open func() (io.ReadCloser, error), options Options) (*Recording, error) {
	play := func(l listener) error { return playFile(file, open, l) }
	var operators map[writer]bool
	if len(options.Operators) > 0 && options.SkipWriters == nil {
		// An operator may write before it gives itself away, so finding it takes a pass of its own.
		s := newSurvey(options.Catalog)
		if err := play(s); err != nil && !errors.Is(err, errCutOff) {
			return nil, err
		}
		operators = s.operators()
	}
	l, cutOff := playInOrder(play, options, operators)
	if cutOff != nil && (!errors.Is(cutOff, errCutOff) || len(l.changes) == 0) {
		return nil, cutOff
	}
	if err := l.checkYield(); err != nil {
		return nil, input.Place{File: file}.Wrap(err)
	}
	recording := &Recording{Summary: file + ": " + l.summary()}
	recording.Changes = arrange(l.changes, options, l.skipped)
	recording.Warnings = append(l.skipped.warnings(file), l.unmatched(file)...)
	if cutOff != nil {
		recording.Warnings = append(recording.Warnings, cutOff.Error()+", and is left out")
	}
	return recording, nil
}

// playInOrder reads the recording a second time if the first shows that it has to be sorted.
func playInOrder(play func(listener) error, options Options, operators map[writer]bool) (*ledger, error) {
	l := newLedger(options, operators)
	if err := play(l); !l.order.broken || err != nil && !errors.Is(err, errCutOff) {
		return l, err
	}
	s := &sorter{ledger: newLedger(options, operators), unsorted: l}
	err := play(s)
	return s.ledger, cmp.Or(s.release(), err)
}

func playFile(file string, open func() (io.ReadCloser, error), l listener) error {
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()
	return play(file, r, l)
}

// checkYield refuses a recording that would pass by doing nothing.
func (l *ledger) checkYield() error {
	writes := slices.ContainsFunc(l.changes, func(c Change) bool { return c.Verb != Delete })
	switch {
	case !writes && l.skipped[noBody] != nil:
		return errors.New("the audit log has no request bodies; record it with an audit policy of level RequestResponse")
	case len(l.changes) > 0:
		return nil
	case len(l.skipped) == 0:
		return errors.New("nothing to replay: it holds no watch events, objects or audited writes")
	}
	return fmt.Errorf("nothing to replay: %s", l.skipped)
}
