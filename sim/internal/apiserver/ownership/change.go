package ownership

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// A fate is what an update did to one field, leaving aside the fields below it.
type fate uint8

const (
	untouched fate = iota
	written        // added or modified
	removed
)

// A change is a field that an update touched, or below which it touched some.
type change struct {
	key   string // as in FieldsV1: f:name, k:{"name":"x"} or v:"x"
	fate  fate
	below []change
}

func (c *change) empty() bool { return c.fate == untouched && len(c.below) == 0 }

func (c *change) add(key string, child change) {
	if !child.empty() {
		child.key = key
		c.below = append(c.below, child)
	}
}

// writes says whether the writer comes to own anything.
func (c *change) writes() bool {
	for i := range c.below {
		if c.below[i].writes() {
			return true
		}
	}
	return c.fate == written
}

// owned says whether a manager owns the field afterwards.
func (c *change) owned(before, isWriter bool) bool {
	if c.fate == untouched {
		return before
	}
	return c.fate == written && isWriter
}

// presence is the fate of a field that at most one of the two objects lacks.
func presence(before, after bool) fate {
	switch {
	case !before:
		return written
	case !after:
		return removed
	}
	return untouched
}

func (c *change) sort() {
	for i := range c.below {
		c.below[i].sort()
	}
	slices.SortFunc(c.below, func(a, b change) int { return compareKeys(a.key, b.key) })
}

// compareKeys is the order in which the library writes keys.
func compareKeys(a, b string) int {
	if a == b || a[0] != b[0] || a[0] == 'f' {
		return cmp.Compare(a, b)
	}
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	inString := strings.Count(a[:i], `"`)%2 == 1
	switch {
	case !inString || i == len(a) || i == len(b) || strings.Contains(a, `\`) || strings.Contains(b, `\`):
		elementA, _ := fieldpath.DeserializePathElement(a)
		elementB, _ := fieldpath.DeserializePathElement(b)
		return elementA.Compare(elementB)
	case a[i] == '"':
		return -1
	case b[i] == '"':
		return 1
	}
	return cmp.Compare(a[i], b[i])
}

// plain says whether every JSON encoder writes a string as it is.
func plain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return false
		}
	}
	return true
}

// A mask holds the fields that no one comes to own. A field that maps to nil is masked whole.
// It is still compared, since the library gives up on an object with a malformed list anywhere.
type mask map[string]mask

// systemFields are those that the library strips from every manager.
var systemFields = []string{"name", "namespace", "creationTimestamp", "selfLink", "uid", "generation", "managedFields", "resourceVersion"}

func newMask(reset *fieldpath.Set) mask {
	m := mask{"apiVersion": nil, "kind": nil, "metadata": mask{}}
	for _, name := range systemFields {
		m["metadata"][name] = nil
	}
	if reset != nil {
		reset.Iterate(m.insert)
	}
	return m
}

func (m mask) insert(path fieldpath.Path) {
	name := *path[0].FieldName
	switch inner, masked := m.at(name); {
	case len(path) == 1:
		m[name] = nil
	case !masked && inner == nil:
		m[name] = mask{}
		fallthrough
	case !masked:
		m[name].insert(path[1:])
	}
}

// at returns the mask for what is below a field, and whether the field is masked whole.
func (m mask) at(name string) (inner mask, masked bool) {
	if m == nil {
		return nil, false
	}
	inner, listed := m[name]
	return inner, listed && inner == nil
}
