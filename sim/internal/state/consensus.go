package state

import (
	"maps"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Consensus is what the end states of several runs agree on.
//
// An object whose name occurs in two of them is matched by that name. The others
// are matched as a family: those of one kind, namespace and owner.
type Consensus struct {
	named    map[trace.Ref]*member
	families map[family]*member
	// namespaces holds those that occur in two runs.
	namespaces map[string]bool
	runs       int
}

type family struct{ kind, owner trace.Ref }

// A member is an object, or a family of them.
type member struct {
	// counts has the number of objects in each run.
	counts []int
	values []any
	shape  *shape
	// loose is set for a family that the runs do not agree on, even by name.
	loose bool
}

func (m *member) agreedCount() (int, bool) {
	return m.counts[0], !m.loose && slices.Min(m.counts) == slices.Max(m.counts)
}

// Agree returns the consensus of two or more snapshots.
func Agree(snapshots []Snapshot) *Consensus {
	c := &Consensus{named: map[trace.Ref]*member{}, families: map[family]*member{}, runs: len(snapshots)}
	c.learnNames(snapshots)
	for run, snapshot := range snapshots {
		for _, o := range snapshot {
			m := c.memberOf(o)
			if m == nil {
				m = c.newMember()
				c.families[c.familyOf(o)] = m
			}
			m.counts[run]++
			m.values = append(m.values, o.Fields)
		}
	}
	for _, m := range slices.Concat(slices.Collect(maps.Values(c.named)), slices.Collect(maps.Values(c.families))) {
		m.shape, m.values = shapeOf(m.values), nil
	}
	c.loosen(snapshots)
	return c
}

func (c *Consensus) newMember() *member { return &member{counts: make([]int, c.runs)} }

func (c *Consensus) learnNames(snapshots []Snapshot) {
	c.namespaces = map[string]bool{}
	seen, firstRun := map[trace.Ref]bool{}, map[string]int{}
	for run, snapshot := range snapshots {
		for _, o := range snapshot {
			if seen[o.Ref] && !o.Generated {
				c.named[o.Ref] = c.newMember()
			}
			seen[o.Ref] = true
			if first, ok := firstRun[o.Ref.Namespace]; !ok {
				firstRun[o.Ref.Namespace] = run
			} else if first != run {
				c.namespaces[o.Ref.Namespace] = true
			}
		}
	}
}

// loosen masks the families in which a name occurs in some runs only. Which
// names are there then depends on timing, so a new one proves nothing.
func (c *Consensus) loosen(snapshots []Snapshot) {
	for _, snapshot := range snapshots {
		for _, o := range snapshot {
			if _, agreed := c.memberOf(o).agreedCount(); !agreed {
				if c.families[c.familyOf(o)] == nil {
					c.families[c.familyOf(o)] = c.newMember()
				}
				c.families[c.familyOf(o)].loose = true
			}
		}
	}
}

func (c *Consensus) memberOf(o Object) *member {
	if m := c.named[o.Ref]; m != nil && !o.Generated {
		return m
	}
	return c.families[c.familyOf(o)]
}

func (c *Consensus) familyOf(o Object) family {
	f := family{kind: o.Ref, owner: o.Owner}
	f.kind.Name = ""
	if c.named[o.Owner] == nil {
		f.owner.Name, f.owner.Namespace = "", ""
	}
	if !c.namespaces[f.kind.Namespace] {
		f.kind.Namespace = ""
	}
	return f
}

// Compare returns how a snapshot differs where all the runs agree.
func (c *Consensus) Compare(snapshot Snapshot) []Difference {
	var found []Difference
	members := map[*member][]Object{}
	for _, o := range snapshot {
		m := c.memberOf(o)
		if m == nil {
			found = append(found, Difference{Object: o.Ref, Is: 1})
			continue
		}
		members[m] = append(members[m], o)
		if _, agreed := m.agreedCount(); agreed {
			d := differ{object: o.Ref}
			d.against("", m.shape, o.Fields)
			found = append(found, d.found...)
		}
	}
	for ref, m := range c.named {
		found = append(found, m.miscount(ref, len(members[m]))...)
	}
	for f, m := range c.families {
		found = append(found, m.miscount(f.ref(), len(members[m]))...)
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return compareRefs(a.Object, b.Object) })
	return found
}

func (m *member) miscount(ref trace.Ref, count int) []Difference {
	want, agreed := m.agreedCount()
	switch {
	case !agreed || count == want:
		return nil
	case count == 0:
		return []Difference{{Object: ref, Was: want}}
	default:
		return []Difference{{Object: ref, Was: want, Is: count}}
	}
}

// ref names a family as if it were an object.
func (f family) ref() trace.Ref {
	ref := f.kind
	if f.owner.Kind != "" {
		ref.Name = "(of " + f.owner.String() + ")"
	}
	return ref
}

// Hash is the same for end states that differ only in what differs in every run.
func (c *Consensus) Hash(snapshot Snapshot) uint64 {
	var sum uint64
	for _, o := range snapshot {
		name, fields := c.familyOf(o).ref().Key(), uint64(0)
		if c.named[o.Ref] != nil {
			name = o.Ref.Key()
		}
		if m := c.memberOf(o); m != nil && m.shape != nil {
			fields = m.shape.hash(o.Fields)
		}
		sum += schedule.Hash(fields, name)
	}
	return sum
}
