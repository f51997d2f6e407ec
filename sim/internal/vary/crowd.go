package vary

import (
	"maps"
	"slices"
	"strconv"
)

// crowd is how many entries are added at once. Go keeps a map of up to eight in one
// group, which it mostly ranges over in the same order, so that an operator that depends on the order gets away with it.
const crowd = 9

// crowdMap lists the change that adds many entries to a map of plain values.
func (w *walker) crowdMap(from start, p place, entries tree) {
	examples := w.entries(p)
	if len(examples) == 0 || p.name == "limits" || p.name == "requests" {
		return
	}
	e, crowded := examples[0], tree{}
	if _, plain := e.value.(string); !plain {
		return
	}
	maps.Copy(crowded, entries)
	for i := range crowd {
		crowded[e.key+strconv.Itoa(i+1)] = e.value
	}
	from.guessed, from.crowd = from.guessed || e.guessed, true
	w.try(from, p, Add, crowded)
}

// crowdList does the same for a list of strings or of variables, which an operator may merge through a map.
func (w *walker) crowdList(from start, p place, items []any) {
	if len(items) == 0 {
		return
	}
	last := items[len(items)-1]
	known := recognise(p.item(0), last)
	if _, plain := last.(string); plain && (refers(p) || len(choicesOf(p.item(0))) > 0) || !plain && (known == nil || known.name != "variable") {
		return
	}
	crowded := slices.Clone(items)
	for range crowd {
		if last = another(last); !slices.ContainsFunc(crowded, func(item any) bool { return sameItem(item, last) }) {
			crowded = append(crowded, last)
		}
	}
	from.crowd = true
	w.try(from, p, Add, crowded)
}
