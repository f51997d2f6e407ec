package state

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// ExternalGroup is the group of what lives outside the cluster.
const ExternalGroup = "(external)"

// A Snapshot is an end state, in a fixed order.
type Snapshot []Object

// An Object is one part of a snapshot.
type Object struct {
	Ref, Owner trace.Ref
	// Generated is set if the name says nothing, so that the object is matched by its owner.
	Generated bool
	// Fields may be shared with other snapshots.
	Fields Fields
}

// Snapshot returns the live objects that the user or an operator made, and the
// claims, which outlive their workloads. The externals follow them.
func (l *Ledger) Snapshot(externals Snapshot) Snapshot {
	var snapshot Snapshot
	for _, r := range l.Live(func(r *Record) bool { return r.Creator != trace.ByCluster || r.Ref.Kind == "PersistentVolumeClaim" }) {
		if r.Ref.Kind != "ControllerRevision" {
			if r.lasting == nil {
				r.lasting = r.Lasting(r.Object)
			}
			generated := r.Object.GetGenerateName() != ""
			snapshot = append(snapshot, Object{Ref: r.Ref, Owner: l.ownerRef(r), Generated: generated, Fields: r.lasting})
		}
	}
	snapshot.hideIdentifiers(externals)
	return append(snapshot, snapshot.withOwnerGroups(externals)...)
}

// withOwnerGroups completes the owners that the externals name without a group.
func (s Snapshot) withOwnerGroups(externals Snapshot) Snapshot {
	if len(externals) == 0 {
		return nil
	}
	groups := map[trace.Ref]string{}
	for _, o := range s {
		groups[trace.Ref{Kind: o.Ref.Kind, Namespace: o.Ref.Namespace, Name: o.Ref.Name}] = o.Ref.Group
	}
	externals = slices.Clone(externals)
	for i, external := range externals {
		if group, ok := groups[external.Owner]; ok {
			externals[i].Owner.Group = group
		}
	}
	return externals
}

// hideIdentifiers replaces mentions of generated names. An external service
// that counts up hands out the same ones in every undisturbed run.
func (s Snapshot) hideIdentifiers(externals Snapshot) {
	names := map[string]bool{}
	for _, external := range externals {
		if external.Generated {
			names[external.Ref.Name] = true
		}
	}
	if len(names) == 0 {
		return
	}
	for i, o := range s {
		s[i].Fields = hidden(o.Fields, names).(Fields)
	}
}

func hidden(value any, names map[string]bool) any {
	switch value := value.(type) {
	case Fields:
		fields := make(Fields, len(value))
		for key, field := range value {
			fields[key] = hidden(field, names)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = hidden(item, names)
		}
		return items
	case string:
		if names[value] {
			return "<external name>"
		}
	}
	return value
}

// Sort puts the snapshot in order of names.
func (s Snapshot) Sort() {
	slices.SortStableFunc(s, func(a, b Object) int { return compareRefs(a.Ref, b.Ref) })
}

// Changes returns how another snapshot of the same run differs from s.
func (s Snapshot) Changes(later Snapshot) []Difference {
	before := map[trace.Ref]Fields{}
	for _, o := range s {
		before[o.Ref] = o.Fields
	}
	var found []Difference
	for _, o := range later {
		found = append(found, Change(o.Ref, before[o.Ref], o.Fields)...)
		delete(before, o.Ref)
	}
	for _, o := range s {
		if fields, gone := before[o.Ref]; gone {
			found = append(found, Change(o.Ref, fields, nil)...)
		}
	}
	return found
}

// Change is Diff for an object that may be absent, as nil, on either side.
func Change(object trace.Ref, was, is Fields) []Difference {
	switch {
	case was == nil && is == nil:
		return nil
	case was == nil:
		return []Difference{{Object: object, Is: 1}}
	case is == nil:
		return []Difference{{Object: object, Was: 1}}
	default:
		return Diff(object, was, is)
	}
}
