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
	for i := range f.Story {
		texts = append(append(texts, &f.Story[i].Text), each(&f.Story[i].Logs)...)
	}
	for i := range f.Timeline {
		texts = append(append(texts, &f.Timeline[i].Text, &f.Timeline[i].Diff), each(&f.Timeline[i].Logs)...)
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
// A value that is also an object's name is no secret.
func secretsIn(history []*trace.Change) []string {
	var secrets []string
	names := map[string]bool{}
	for _, c := range history {
		names[c.Object.Name], names[c.Object.Namespace] = true, true
		if secret, ok := c.New.(*corev1.Secret); ok {
			for _, value := range secret.Data {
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
