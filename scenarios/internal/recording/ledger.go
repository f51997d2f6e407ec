package recording

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/internal/exported"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/packed"
)

var errTooManyChanges = fmt.Errorf("the recording is %w of %d changes; choose kinds or namespaces, or split it", input.ErrLimit, MaxChanges)

// A ledger follows the users' objects through a recording, and writes down what the users did to them.
type ledger struct {
	options Options
	writers writers
	objects map[Key]*entry
	changes []Change
	account
	clock watchClock
	order order
	// deletedOwners are the objects whose dependents the garbage collector deletes in a replay too.
	deletedOwners map[types.UID]bool

	// place and now are those of the record being read.
	place input.Place
	now   time.Time
}

// An entry is what is known of one object.
type entry struct {
	uid types.UID
	// state is the object after the last write of a user, and latest that after the last write of anybody.
	state, latest snapshot
	// gone is set once the object's deletion has begun, and deleted if a change does that in the replay too.
	gone, deleted bool
	foreign       bool // not a user's; only its UID is kept, and why
	why           reason
}

// A snapshot is JSON, which takes a tenth of the memory of an object.
type snapshot struct {
	data    []byte
	version uint64 // 0 if unknown
}

func snapshotOf(object *unstructured.Unstructured) snapshot {
	version, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	delete(object.Object, "status")
	return snapshot{encode(object.Object), version}
}

func (s snapshot) object() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: decodeMap(s.data)}
}

func encode(fields map[string]any) []byte {
	data, err := json.Marshal(fields)
	if err != nil {
		panic(fmt.Sprintf("what was read as JSON has no JSON form: %v", err))
	}
	return data
}

func (s snapshot) olderThan(other snapshot) bool {
	return s.version != 0 && s.version < other.version
}

func newLedger(options Options, guessed map[writer]bool) *ledger {
	return &ledger{
		options: options,
		writers: writers{options: options, guessed: guessed, matched: map[string]bool{}},
		objects: map[Key]*entry{},
		account: account{skipped: skipped{}, seenKinds: map[schema.GroupKind]bool{}, seenNamespaces: map[string]bool{}},

		deletedOwners: map[types.UID]bool{},
	}
}

// is reports whether an object is the one that the entry follows, and not a later one of that name.
func (e *entry) is(object *unstructured.Unstructured) bool {
	return e != nil && (e.uid == "" || object.GetUID() == "" || e.uid == object.GetUID())
}

// followed returns the entry of the user's object of this name, or nil.
func (l *ledger) followed(object *unstructured.Unstructured) *entry {
	if e := l.objects[KeyOf(object)]; e != nil && !e.foreign {
		return e
	}
	return nil
}

func (l *ledger) emit(change Change) {
	change.Place, change.at = l.place, l.now
	l.changes = append(l.changes, change)
}

func (l *ledger) checkSize() error {
	if len(l.changes) > MaxChanges {
		return errTooManyChanges
	}
	return nil
}

// create starts to follow an object. Whatever had its name before must be gone first.
func (l *ledger) create(object *unstructured.Unstructured) *entry {
	key := KeyOf(object)
	if old := l.followed(object); old != nil && !old.deleted {
		l.delete(object, "")
	}
	l.options.Catalog.Learn(object)
	l.emit(Change{Verb: Apply, Object: pack(portable(object))})
	state := snapshotOf(object)
	l.objects[key] = &entry{uid: object.GetUID(), state: state, latest: state}
	return l.objects[key]
}

// edit writes down the difference between two states. Lists in it are taken from whole, since a merge patch replaces them.
func (l *ledger) edit(before, after, whole *unstructured.Unstructured) {
	before, after = portable(before), portable(after)
	ownersBefore, owners := takeOwners(before), takeOwners(after)
	before.SetAPIVersion(after.GetAPIVersion())
	if patch := difference(before.Object, after.Object); len(patch) > 0 {
		l.emit(Change{Verb: Patch, Object: reference(after), Patch: withWholeLists(patch, portable(whole).Object)})
	}
	if !reflect.DeepEqual(ownersBefore, owners) {
		owned := reference(after)
		owned.SetOwnerReferences(owners)
		l.emit(Change{Verb: Own, Object: owned})
	}
}

func (l *ledger) delete(object *unstructured.Unstructured, propagation metav1.DeletionPropagation) {
	l.emit(Change{Verb: Delete, Object: reference(object), Propagation: propagation})
	if e := l.objects[KeyOf(object)]; e != nil {
		*e = entry{uid: e.uid, gone: true, deleted: true}
	}
}

// portable returns a copy of an object with only what a user would send to another cluster.
func portable(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	exported.Clean(object)
	object.SetFinalizers(nil)
	return object
}

// reference returns an object that only names another.
func reference(object *unstructured.Unstructured) *packed.Object {
	named := new(unstructured.Unstructured)
	named.SetGroupVersionKind(object.GroupVersionKind())
	named.SetNamespace(object.GetNamespace())
	named.SetName(object.GetName())
	return pack(named)
}

func pack(object *unstructured.Unstructured) *packed.Object {
	p, _ := packed.Pack(object) // It was read as JSON.
	return p
}

func takeOwners(object *unstructured.Unstructured) []metav1.OwnerReference {
	owners := object.GetOwnerReferences()
	object.SetOwnerReferences(nil)
	if len(owners) == 0 {
		return nil
	}
	return owners
}

// difference returns the merge patch from before to after. It removes labels and annotations one by one,
// so that those which others have added in a replay stay.
func difference(before, after map[string]any) map[string]any {
	patch := map[string]any{}
	for key, old := range before {
		if _, stays := after[key]; stays {
			continue
		}
		if patch[key] = nil; key == "labels" || key == "annotations" {
			oldMap, _ := old.(map[string]any)
			patch[key] = difference(oldMap, nil)
		}
	}
	for key, value := range after {
		oldMap, wasMap := before[key].(map[string]any)
		newMap, isMap := value.(map[string]any)
		switch {
		case reflect.DeepEqual(before[key], value):
		case wasMap && isMap:
			patch[key] = difference(oldMap, newMap)
		default:
			patch[key] = value
		}
	}
	return patch
}

// withWholeLists makes a merge patch of a partial one: it drops strategic directives and takes lists from whole.
func withWholeLists(patch, whole map[string]any) map[string]any {
	merged := map[string]any{}
	for key, value := range patch {
		below, _ := whole[key].(map[string]any)
		if strings.HasPrefix(key, "$") && whole[key] == nil && value != nil {
			continue
		}
		switch value := value.(type) {
		case map[string]any:
			merged[key] = withWholeLists(value, below)
		case []any:
			merged[key] = whole[key]
		default:
			merged[key] = value
		}
	}
	return merged
}
