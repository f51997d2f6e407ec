package story

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// Shorter values, such as "true" or a port, would blot out ordinary words.
	shortestSecret = 5
	// A longer value may have been cut short by the time it is looked for.
	secretPrefix = 16
)

// Redact removes from a finding the values that the run's Secrets held. A diff of
// a Secret never has them, but a log line, an error or another object may.
func Redact(f *reports.Finding, history []*trace.Change) {
	secrets := secretsIn(history)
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
	for _, text := range texts {
		for _, secret := range secrets {
			*text = blot(*text, secret)
		}
	}
}

// Secrets returns as much of a history as Redact needs, without what its changes point to.
func Secrets(history []*trace.Change) []*trace.Change {
	var kept []*trace.Change
	for _, c := range history {
		if _, ok := c.New.(*corev1.Secret); ok {
			kept = append(kept, &trace.Change{Object: c.Object, New: c.New})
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

// blot replaces each occurrence of the secret, or of a long enough start of it.
func blot(text, secret string) string {
	var out strings.Builder
	for {
		at := strings.Index(text, secret[:min(len(secret), secretPrefix)])
		if at < 0 {
			return out.String() + text
		}
		n := 0
		for at+n < len(text) && n < len(secret) && text[at+n] == secret[n] {
			n++
		}
		out.WriteString(text[:at] + "(redacted)")
		text = text[at+n:]
	}
}

// secretsIn returns each value as text, quoted and in base64, the longest first.
// A value that is also an object's name, or a key of a Secret, is no secret.
func secretsIn(history []*trace.Change) []string {
	var secrets []string
	names := map[string]bool{}
	for _, c := range history {
		names[c.Object.Name], names[c.Object.Namespace] = true, true
		if secret, ok := c.New.(*corev1.Secret); ok {
			for key, value := range secret.Data {
				names[key] = true
				quoted := strconv.Quote(string(value))
				secrets = append(secrets, strings.TrimSpace(string(value)), quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString(value))
			}
		}
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret || names[secret] })
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
