package state

import (
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Ledger follows every object that a run changes. Its zero value is empty.
type Ledger struct {
	records map[trace.Ref]*Record
	byUID   map[types.UID]*Record
	// History holds every change, in order.
	History []*trace.Change
}

// A Record is what is known of the object under one name.
type Record struct {
	Ref trace.Ref
	// Object is nil once it is gone.
	Object  kinds.Object
	Creator trace.Role
	// Installed is set if the object was there before the run began, as those of an operator's manifests are.
	Installed bool
	// Manager is the field manager that made the object.
	Manager string
	// Written holds the operators' changes of the object, but for those of a subresource.
	Written []*trace.Change
	// OwnStatus is set if the status is not the built-in controllers' work.
	OwnStatus bool
	// UserFinalizers are those that steps added.
	UserFinalizers []string
	// Bound is set for a Pod that the built-in scheduler placed.
	Bound   bool
	changes int
	// lasting is kept for Object, since most objects are the same from one snapshot to the next.
	lasting Fields
}

// Add takes in a change, and sets its Ordinal.
func (l *Ledger) Add(c *trace.Change, custom bool) {
	if l.records == nil {
		l.records, l.byUID = map[trace.Ref]*Record{}, map[types.UID]*Record{}
	}
	r := l.records[c.Object]
	if r == nil {
		r = &Record{Ref: c.Object, Installed: c.Old != nil}
		l.records[c.Object] = r
	}
	if c.Old == nil {
		*r = Record{Ref: c.Object, Creator: c.By.Role, OwnStatus: custom, changes: r.changes}
		if managed := ownership.Headers(c.New); len(managed) > 0 {
			r.Manager = managed[0].Manager
		}
	}
	r.follow(c)
	if l.byUID[c.Latest().GetUID()] = r; c.New == nil {
		delete(l.byUID, c.Old.GetUID())
	}
	l.History = append(l.History, c)
}

// spendsBudget reports whether a change is what the API server notes for someone's eviction of a Pod.
func spendsBudget(c *trace.Change) bool {
	budget, ok := c.New.(*policyv1.PodDisruptionBudget)
	return ok && len(budget.Status.DisruptedPods) > 0
}

func (r *Record) follow(c *trace.Change) {
	r.changes++
	c.Ordinal, r.Object, r.lasting = r.changes, c.New, nil
	r.OwnStatus = r.OwnStatus || c.Subresource == "status" && c.By.Role == trace.ByOperator && !spendsBudget(c)
	r.Bound = r.Bound || c.Subresource == "binding" && c.By.Role == trace.ByCluster
	if c.By.Role == trace.ByOperator && c.Subresource == "" {
		r.Written = append(r.Written, c)
	}
	if c.By.Role != trace.ByUser || c.New == nil {
		return
	}
	for _, finalizer := range c.New.GetFinalizers() {
		if c.Old == nil || !slices.Contains(c.Old.GetFinalizers(), finalizer) {
			r.UserFinalizers = append(r.UserFinalizers, finalizer)
		}
	}
}

// Get returns the record under a name, or nil.
func (l *Ledger) Get(ref trace.Ref) *Record { return l.records[ref] }

// ByUID returns the record of a live object, or nil.
func (l *Ledger) ByUID(uid types.UID) *Record { return l.byUID[uid] }

// Size is the number of live objects.
func (l *Ledger) Size() int { return len(l.byUID) }

// Live returns the records of the live objects for which keep holds, by name.
func (l *Ledger) Live(keep func(*Record) bool) []*Record {
	var live []*Record
	for _, r := range l.byUID {
		if keep(r) {
			live = append(live, r)
		}
	}
	slices.SortFunc(live, func(a, b *Record) int { return compareRefs(a.Ref, b.Ref) })
	return live
}

func compareRefs(a, b trace.Ref) int {
	for _, pair := range [][2]string{{a.Kind, b.Kind}, {a.Group, b.Group}, {a.Namespace, b.Namespace}} {
		if pair[0] != pair[1] {
			return strings.Compare(pair[0], pair[1])
		}
	}
	return strings.Compare(a.Name, b.Name)
}

// Since returns the changes after a resource version.
func (l *Ledger) Since(version uint64) []*trace.Change {
	i, _ := slices.BinarySearchFunc(l.History, version, func(c *trace.Change, version uint64) int {
		if c.Version <= version {
			return -1
		}
		return 1
	})
	return l.History[i:]
}

// OwnerOf returns the reference to an object's controller, or else to its first owner.
func OwnerOf(obj kinds.Object) *metav1.OwnerReference {
	if controller := metav1.GetControllerOf(obj); controller != nil {
		return controller
	}
	if owners := obj.GetOwnerReferences(); len(owners) > 0 {
		return &owners[0]
	}
	return nil
}

func (l *Ledger) ownerRef(r *Record) trace.Ref {
	owner := OwnerOf(r.Object)
	if owner == nil {
		return trace.Ref{}
	}
	if live := l.ByUID(owner.UID); live != nil {
		return live.Ref
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return trace.Ref{Group: group, Kind: owner.Kind, Namespace: r.Ref.Namespace, Name: owner.Name}
}

// Lasting returns the fields that count in a version of the record's object.
func (r *Record) Lasting(obj kinds.Object) Fields {
	if obj == nil {
		return nil
	}
	fields := Lasting(obj)
	if !r.OwnStatus {
		delete(fields, "status")
	}
	if spec, ok := fields["spec"].(Fields); ok && r.Bound {
		delete(spec, "nodeName")
	}
	return fields
}
