package story

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// A longer value may have been cut short by the time it is looked for.
	secretPrefix = 16
	redacted     = "(redacted)"
)

// Redact removes from a finding the values that the run's Secrets held. A diff of
// a Secret never has them, but a log line, an error or another object may.
func Redact(f *reports.Finding, history []*trace.Change) {
	names := namesIn(history)
	secrets := secretsIn(history, names)
	if len(secrets) == 0 {
		return
	}
	texts := []*string{&f.Message, &f.Diff, &f.Stack, &f.FirstDifference}
	texts = append(append(texts, &f.Source.Code), textsOf(f.Story)...)
	if f.Passing != nil {
		texts = append(texts, textsOf(f.Passing.Story)...)
	}
	if f.Cause != nil {
		texts = append(append(texts, &f.Cause.Text), codeOf(f.Cause.Sources)...)
	}
	for i := range f.Timeline {
		move := &f.Timeline[i]
		texts = append(append(append(texts, &move.Text, &move.Diff), each(&move.Logs)...), codeOf(move.Stack)...)
	}
	for i := range f.Caches {
		texts = append(texts, &f.Caches[i].Diff)
	}
	for _, secret := range secrets {
		around := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(name, secret) })
		for _, text := range texts {
			*text = blot(*text, secret, around, names)
		}
	}
}

// Secrets returns as much of a history as Redact needs, without what its changes point to.
func Secrets(history []*trace.Change) []*trace.Change {
	var kept []*trace.Change
	for _, c := range history {
		if _, ok := c.New.(*corev1.Secret); ok {
			kept = append(kept, &trace.Change{Object: c.Object, New: c.New})
		} else if c.Old == nil {
			kept = append(kept, &trace.Change{Object: c.Object})
		}
	}
	return kept
}

func textsOf(story []reports.Line) (texts []*string) {
	for i := range story {
		texts = append(append(texts, &story[i].Text, &story[i].Source.Code), each(&story[i].Logs)...)
	}
	return texts
}

func codeOf(sources []reports.Source) (texts []*string) {
	for i := range sources {
		texts = append(texts, &sources[i].Code)
	}
	return texts
}

func each(texts *[]string) []*string {
	*texts = slices.Clone(*texts)
	pointers := make([]*string, len(*texts))
	for i := range *texts {
		pointers[i] = &(*texts)[i]
	}
	return pointers
}

// blot replaces each occurrence of the secret, or of a long enough start of it. It spares
// one that is part of a name around it, which the blot would only garble and give away, and a start that is all in some name.
func blot(text, secret string, around, names []string) string {
	for from := 0; ; {
		at := strings.Index(text[from:], secret[:min(len(secret), secretPrefix)])
		if at < 0 {
			return text
		}
		at += from
		if slices.ContainsFunc(around, func(name string) bool {
			start := at - strings.Index(name, secret)
			return start >= 0 && strings.HasPrefix(text[start:], name)
		}) {
			from = at + len(secret)
			continue
		}
		n := 0
		for at+n < len(text) && n < len(secret) && text[at+n] == secret[n] {
			n++
		}
		if n < len(secret) && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, secret[:n]) }) {
			from = at + n
			continue
		}
		text, from = text[:at]+redacted+text[at+n:], at+len(redacted)
	}
}

// namesIn returns what a report shows anyway: the names of objects, of their kinds and groups, of Services in the DNS, and of a Secret's keys.
func namesIn(history []*trace.Change) []string {
	names := sets.New[string]()
	for _, c := range history {
		o := c.Object
		names.Insert(o.Name, o.Namespace)
		if o.Group != "" {
			names.Insert(o.Group, strings.ToLower(o.Kind))
		}
		if o.Kind == "Service" {
			names.Insert(o.Name+"."+o.Namespace+".svc", o.Name+"."+o.Namespace+".svc.cluster.local")
		}
		if secret, ok := c.New.(*corev1.Secret); ok {
			names.Insert(slices.Collect(maps.Keys(secret.Data))...)
		}
	}
	return names.UnsortedList()
}

// secretsIn returns each value that is none of the names, as text, quoted and in base64, the longest first.
func secretsIn(history []*trace.Change, names []string) []string {
	var secrets []string
	for _, c := range history {
		if secret, ok := c.New.(*corev1.Secret); ok {
			for _, value := range secret.Data {
				quoted := strconv.Quote(string(value))
				secrets = append(secrets, strings.TrimSpace(string(value)), quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString(value))
			}
		}
	}
	slices.Sort(secrets)
	secrets = slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return len(secret) < step.ShortestSecret || slices.Contains(names, secret) })
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
