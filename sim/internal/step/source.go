package step

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
)

// maxOutdated is the most steps of a replay that get a note of their own.
const maxOutdated = 3

func (s *Step) isAboutSecret() bool {
	return s.Object != nil && IsSecret(s.Object)
}

// Secrets returns the values that the step gives a Secret or expects of one, as they were written.
func (s *Step) Secrets() []string {
	if !s.isAboutSecret() {
		return nil
	}
	var values []string
	for _, fields := range []map[string]any{s.Object.Object, s.patchFields()} {
		for _, key := range []string{"data", "stringData"} {
			data, _ := fields[key].(map[string]any)
			for _, value := range data {
				values = append(values, fmt.Sprint(value))
			}
		}
	}
	return values
}

// ShortestSecret is the length of the shortest value that is looked for outside its Secret.
// Shorter ones, such as "true" or a port, are ordinary words.
const ShortestSecret = 5

// Withhold keeps out of replay files, which are uploaded with reports, each Secret and each object that repeats
// one of their values. It is for steps that whoever runs such a file will have too, unlike generated ones.
func Withhold(steps []*Step) {
	var values [][]byte
	for _, s := range steps {
		for _, value := range s.Secrets() {
			decoded, _ := base64.StdEncoding.DecodeString(value) // If it is not base64, it is all there is.
			for _, text := range []string{strings.TrimSpace(value), strings.TrimSpace(string(decoded))} {
				if quoted := mustJSON(text); len(text) >= ShortestSecret {
					values = append(values, quoted[1:len(quoted)-1])
				}
			}
		}
	}
	for _, s := range steps {
		if s.withheld = len(s.Secrets()) > 0; !s.withheld && s.Object != nil && len(values) > 0 {
			written := append(mustJSON(s.Object.Object), mustJSON(s.patchFields())...)
			named := mustJSON(reference(s.Object).Object)
			s.withheld = slices.ContainsFunc(values, func(value []byte) bool { return bytes.Count(written, value) > bytes.Count(named, value) })
		}
	}
}

// reference returns an object that only names another.
func reference(object *unstructured.Unstructured) *unstructured.Unstructured {
	named := &unstructured.Unstructured{}
	named.SetGroupVersionKind(object.GroupVersionKind())
	named.SetNamespace(object.GetNamespace())
	named.SetName(object.GetName())
	return named
}

// fromSource finds the step whose Secret a replay file has left out: the nearest that does the same to the same Secret.
func (s *Step) fromSource(own []*Step) (*Step, error) {
	distance := func(other *Step) int { return max(other.Index-s.Index, s.Index-other.Index) }
	var nearest *Step
	for _, other := range own {
		if other.Verb == s.Verb && other.Object != nil && other.Subject() == s.Subject() && (nearest == nil || distance(other) < distance(nearest)) {
			nearest = other
		}
	}
	if nearest == nil {
		return nil, fmt.Errorf("the file holds no Secret's values, so %q has to be among the steps given, and it is not; run the file from its test or its scenario", s)
	}
	found := *nearest
	found.Index, found.identity = s.Index, ""
	return &found, nil
}

// isAmong reports whether the source still has the step, unchanged and in the same place.
func (s *Step) isAmong(own []*Step) bool {
	return s.Index >= 0 && s.Index < len(own) && reflect.DeepEqual(s.whole(), own[s.Index].whole())
}

// Outdated says which steps of a replay differ from those that its source has today.
func Outdated(replay *reports.Replay, own []*Step) []string {
	var notes []string
	for _, stored := range replay.Steps {
		if s, err := Restore(stored, own); err == nil && len(own) > 0 && !s.isAmong(own) {
			notes = append(notes, fmt.Sprintf("step %d (%s) has been changed or moved since the replay file was saved. %s", s.Index+1, s, s.versionMade(stored)))
		}
	}
	if more := len(notes) - maxOutdated; more > 0 {
		notes = append(notes[:maxOutdated], fmt.Sprintf("%d more steps have been changed or moved.", more))
	}
	return notes
}

func (s *Step) versionMade(stored reports.ReplayStep) string {
	if stored.Withheld || s.Verb == Do || s.Verb == Expect || s.Verb == Upgrade {
		return "The replay made the step that has its name today."
	}
	return "The replay made it as it was then; run the whole campaign to test it as it is now."
}
