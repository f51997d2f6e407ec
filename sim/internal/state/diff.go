package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Difference is one field that differs, or with no path a whole object.
type Difference struct {
	Object trace.Ref
	// Path is such as "spec.ports[0].name" or "status.conditions[Ready].status".
	Path string
	// Was and Is are nil where the field is absent. For a whole object they are counts.
	Was, Is any
}

// Diff returns the fields that differ, in order.
func Diff(object trace.Ref, was, is Fields) []Difference {
	d := differ{object: object}
	d.compare("", was, is)
	return d.found
}

type differ struct {
	object trace.Ref
	found  []Difference
}

func (d *differ) compare(path string, was, is any) {
	wasMap, wasIsMap := was.(Fields)
	isMap, isIsMap := is.(Fields)
	wasList, _ := was.([]any)
	isList, _ := is.([]any)
	switch {
	case wasIsMap && (isIsMap || is == nil), isIsMap && was == nil:
		for _, key := range keysOf(wasMap, isMap) {
			d.compare(join(path, key), wasMap[key], isMap[key])
		}
	case len(wasList) > 0 && len(wasList) == len(isList):
		for i := range wasList {
			d.compare(fmt.Sprintf("%s[%d]", path, i), wasList[i], isList[i])
		}
	case !reflect.DeepEqual(was, is):
		d.found = append(d.found, Difference{Object: d.object, Path: path, Was: was, Is: is})
	}
}

func keysOf[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func join(path, key string) string {
	if path == "" || strings.HasPrefix(key, "[") {
		return path + key
	}
	return path + "." + key
}

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// Within reports whether path is field or lies below it. A field without
// subscripts covers every item of the lists that it passes through.
func Within(path, field string) bool {
	below := func(path string) bool {
		rest, ok := strings.CutPrefix(path, field)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return below(path) || below(subscript.ReplaceAllString(path, ""))
}

// Secret reports whether the difference is in a value that must not be shown.
func (d Difference) Secret() bool {
	return d.Object.Kind == "Secret" && d.Object.Group == "" &&
		(Within(d.Path, "data") || Within(d.Path, "stringData") || strings.HasSuffix(d.Path, "last-applied-configuration"))
}

// maxShown is the length at which a value is cut short.
const maxShown = 160

// Show returns one of the difference's two values as a person may read it.
func (d Difference) Show(value any) string { return d.ShowWithin(value, maxShown) }

// ShowWithin is Show in about so many characters. Of a longer value it keeps the
// part in which the two values first differ.
func (d Difference) ShowWithin(value any, most int) string {
	switch {
	case value == nil:
		return "unset"
	case d.Secret():
		return "(redacted)"
	case value == Empty:
		return Empty
	}
	text, before, after := []rune(compact(value)), "", ""
	if len(text) <= most {
		return string(text)
	}
	items, isList := value.([]any)
	switch shared, alike := d.sharedStart(), d.sharedItems(); {
	case isList && alike == len(items) && alike > 0:
		return fmt.Sprintf("[%d alike]", alike)
	case isList && alike > 0:
		before, text = fmt.Sprintf("[%d alike, ", alike), []rune(compact(items[alike:]))[1:]
	case shared > most*3/4:
		before, text = "…", text[min(shared-most/4, len(text)):]
	}
	if len(text) > most {
		text, after = text[:most], "…"
	}
	return before + string(text) + after
}

// sharedStart counts the characters with which both values begin.
func (d Difference) sharedStart() int {
	was, is := []rune(compact(d.Was)), []rune(compact(d.Is))
	n := 0
	for n < min(len(was), len(is)) && was[n] == is[n] {
		n++
	}
	return n
}

// sharedItems counts those with which two lists of different lengths both begin.
func (d Difference) sharedItems() int {
	was, _ := d.Was.([]any)
	is, _ := d.Is.([]any)
	n := 0
	for len(was) != len(is) && n < min(len(was), len(is)) && reflect.DeepEqual(was[n], is[n]) {
		n++
	}
	return n
}

func compact(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// maxLines is the number of differences at which a rendering is cut short.
const maxLines = 30

// RenderSides is Render under two lines that say what each side is, such as "expected" and "found".
func RenderSides(was, is string, differences []Difference) string {
	return "--- " + was + "\n+++ " + is + "\n" + Render(differences)
}

// Render shows differences as a diff, with a heading for each object.
func Render(differences []Difference) string {
	var lines []string
	var object trace.Ref
	for _, d := range differences[:min(len(differences), maxLines)] {
		if d.Object != object && d.Path != "" {
			object = d.Object
			lines = append(lines, "@ "+object.String())
		}
		lines = append(lines, d.lines()...)
	}
	if more := len(differences) - maxLines; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (d Difference) lines() []string {
	var lines []string
	for _, side := range []struct {
		sign  string
		value any
	}{{"- ", d.Was}, {"+ ", d.Is}} {
		switch {
		case side.value == nil:
		case d.Path != "":
			lines = append(lines, side.sign+d.Path+": "+d.Show(side.value))
		case side.value == 1:
			lines = append(lines, side.sign+d.Object.String())
		default:
			lines = append(lines, fmt.Sprintf("%s%v × %s", side.sign, side.value, d.Object))
		}
	}
	return lines
}

// General returns a path without its subscripts, which covers the same field of every item.
func General(path string) string { return subscript.ReplaceAllString(path, "") }
