package ownership

import (
	"maps"
	"strconv"
	"strings"
)

// In FieldsV1 a field maps to the fields below it. It is owned itself if there are none, or if "." is among them.
const (
	noFields  = "{}"
	ownedMark = `".":{},`
)

// editText appends the FieldsV1 text of a field's contents after a change, given the text before it.
// Either is empty if the manager owns nothing at or below the field.
func editText(out []byte, before string, c *change, isWriter bool) []byte {
	if before == "" && !isWriter {
		return out
	}
	members, marked := strings.CutPrefix(inner(before), ownedMark)
	start, owned := len(out), c.owned(marked || before == noFields, isWriter)
	if out = append(out, '{'); owned {
		out = append(out, ownedMark...)
	}
	first := len(out)
	switch out = editMembers(out, members, c.below, isWriter); {
	case len(out) > first:
		out[len(out)-1] = '}'
		return out
	case owned:
		return append(out[:start], noFields...)
	}
	return out[:start]
}

func inner(object string) string {
	if object == "" {
		return ""
	}
	return object[1 : len(object)-1]
}

// editMembers merges sorted members with sorted changes, and follows each member with a comma.
func editMembers(out []byte, members string, changes []change, isWriter bool) []byte {
	for members != "" && len(changes) > 0 {
		key, contents, rest := nextMember(members)
		switch order := compareKeys(key, changes[0].key); {
		case order < 0:
			out = append(append(out, strings.TrimSuffix(members[:len(members)-len(rest)], ",")...), ',')
			members = rest
		case order == 0:
			out = editMember(out, contents, &changes[0], isWriter)
			members, changes = rest, changes[1:]
		default:
			out, changes = editMember(out, "", &changes[0], isWriter), changes[1:]
		}
	}
	for i := range changes {
		out = editMember(out, "", &changes[i], isWriter)
	}
	if members != "" {
		out = append(append(out, members...), ',')
	}
	return out
}

func editMember(out []byte, before string, c *change, isWriter bool) []byte {
	if before == "" && !isWriter {
		return out
	}
	start := len(out)
	out = append(appendQuoted(out, c.key), ':')
	contents := len(out)
	if out = editText(out, before, c, isWriter); len(out) == contents {
		return out[:start]
	}
	return append(out, ',')
}

// appendQuoted quotes a key that is plain but for its quotation marks.
func appendQuoted(out []byte, key string) []byte {
	out = append(out, '"')
	for {
		head, tail, found := strings.Cut(key, `"`)
		if out = append(out, head...); !found {
			return append(out, '"')
		}
		out, key = append(out, `\"`...), tail
	}
}

// nextMember splits off the first member of text that the library or editText wrote.
func nextMember(members string) (key, contents, rest string) {
	keyEnd := stringEnd(members, 0)
	if key = members[1 : keyEnd-1]; strings.Contains(key, `\`) {
		key, _ = strconv.Unquote(members[:keyEnd])
	}
	end := keyEnd + len(":{")
	for depth := 1; depth > 0; end++ {
		switch members[end] {
		case '"':
			end = stringEnd(members, end) - 1
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return key, members[keyEnd+1 : end], strings.TrimPrefix(members[end:], ",")
}

// stringEnd returns the position after the JSON string that begins at start.
func stringEnd(text string, start int) int {
	i := start + 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// editMap is editText for the decoded FieldsV1 of a custom object, with nil for nothing owned.
// It leaves before unchanged, and returns that very map if the change does not touch it.
func editMap(before map[string]any, c *change, isWriter bool) (after map[string]any, touched bool) {
	if before == nil && !isWriter {
		return nil, false
	}
	_, marked := before["."]
	was := marked || before != nil && len(before) == 0
	owned := c.owned(was, isWriter)
	after, touched = editMapMembers(before, c.below, isWriter)
	if !touched && owned == was {
		return before, false
	}
	if !touched {
		after = cloneMap(before)
	}
	switch delete(after, "."); {
	case owned && len(after) > 0:
		after["."] = map[string]any{}
	case !owned && len(after) == 0:
		return nil, true
	}
	return after, true
}

func editMapMembers(before map[string]any, changes []change, isWriter bool) (after map[string]any, touched bool) {
	for i := range changes {
		c := &changes[i]
		contents, edited := editMap(asObject(before[c.key]), c, isWriter)
		if edited && !touched {
			after, touched = cloneMap(before), true
		}
		if edited && contents == nil {
			delete(after, c.key)
		} else if edited {
			after[c.key] = contents
		}
	}
	return after, touched
}

// cloneMap never returns nil.
func cloneMap(m map[string]any) map[string]any {
	if m == nil {
		return map[string]any{}
	}
	return maps.Clone(m)
}
