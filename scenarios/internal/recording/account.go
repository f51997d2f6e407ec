package recording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/nearest"
)

// An account says what became of every record, and which of the options' names no record had.
type account struct {
	skipped         skipped
	replayed, skips int
	writer          string // of the record being read
	seenKinds       map[schema.GroupKind]bool
	seenNamespaces  map[string]bool
}

// enter lets take read one record, and counts it even if it is neither replayed nor skipped for a reason.
func (l *ledger) enter(writer string, take func()) {
	l.writer = writer
	changes, skips := len(l.changes), l.skips
	take()
	if len(l.changes) > changes {
		l.replayed++
	} else if l.skips == skips {
		l.skip(noChange, "")
	}
}

func (l *ledger) skip(why reason, example string) {
	l.skips++
	l.skipped.add(why, example)
	if counts := l.skipped[why].writers; l.writer != "" && (counts[l.writer] > 0 || len(counts) < maxWriters) {
		counts[l.writer]++
	}
}

func (l *ledger) passed() { l.enter("", func() { l.skip(reads, "") }) }

// selects reports whether the options' kinds and namespaces take in an object.
func (l *ledger) selects(key Key) bool {
	o, namespace := l.options, key.Namespace
	if key.GroupKind == namespaceKind {
		namespace = key.Name
	}
	kindFits, namespaceFits := slices.Contains(o.Kinds, key.GroupKind), slices.Contains(o.Namespaces, namespace)
	if kindFits {
		l.seenKinds[key.GroupKind] = true
	}
	if namespace != "" && (namespaceFits || len(l.seenNamespaces) < maxWriters) {
		l.seenNamespaces[namespace] = true
	}
	return (len(o.Kinds) == 0 || kindFits) && (len(o.Namespaces) == 0 || namespace == "" || namespaceFits)
}

// unmatched names what the options ask for and no record had.
func (l *ledger) unmatched(file string) []string {
	var warnings []string
	for _, kind := range l.options.Kinds {
		if !l.seenKinds[kind] {
			warnings = append(warnings, fmt.Sprintf("%s: kinds names %s, and no record is of one", file, kind))
		}
	}
	for _, namespace := range l.options.Namespaces {
		if err := nearest.Check("namespace", namespace, slices.Sorted(maps.Keys(l.seenNamespaces))); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: no record is in one of the namespaces asked for: %v", file, err))
		}
	}
	for _, glob := range l.options.SkipWriters {
		if !l.writers.matched[glob] {
			warnings = append(warnings, fmt.Sprintf("%s: skipWriters names %q, and no record is by such a writer", file, glob))
		}
	}
	return warnings
}

func (a account) summary() string {
	var parts []string
	for _, why := range a.skipped.reasons() {
		parts = append(parts, fmt.Sprintf("%d %s%s", a.skipped[why].count, why.text, a.skipped[why].byWhom()))
	}
	text := fmt.Sprintf("replayed %d of %d records", a.replayed, a.replayed+a.skips)
	if a.skips == 0 {
		return text + ", and skipped none"
	}
	return fmt.Sprintf("%s, and skipped %d: %s", text, a.skips, strings.Join(parts, "; "))
}

// byWhom names the writers with the most records.
func (t *tally) byWhom() string {
	names := slices.SortedFunc(maps.Keys(t.writers), func(a, b string) int { return cmp.Or(t.writers[b]-t.writers[a], cmp.Compare(a, b)) })
	names, rest := names[:min(len(names), maxExamples)], t.count
	if len(names) == 0 {
		return ""
	}
	for i, name := range names {
		names[i], rest = fmt.Sprintf("%d by %s", t.writers[name], name), rest-t.writers[name]
	}
	if rest > 0 {
		names = append(names, fmt.Sprintf("%d by others", rest))
	}
	return " (" + strings.Join(names, ", ") + ")"
}
