package hunt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// referenceMark begins the text that a replay file holds in place of a value.
const referenceMark = "from the sample Secret "

// Secrets names the values of the sample Secrets, and the variants that a hunt makes of them, which give
// the values away too. Replay files are uploaded with reports, so they hold only the names.
type Secrets struct{ names, values map[string]string }

// SecretsOf takes the Secrets among the samples.
func SecretsOf(samples []*unstructured.Unstructured) *Secrets {
	s := &Secrets{names: map[string]string{}, values: map[string]string{}}
	seen := map[string]int{}
	for _, sample := range slices.DeleteFunc(slices.Clone(samples), func(o *unstructured.Unstructured) bool { return !step.IsSecret(o) }) {
		// A hunt may move its samples, so the namespace is no part of the name.
		name := sample.GetName()
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		s.learn(name, sample)
	}
	return s
}

func (s *Secrets) learn(secret string, sample *unstructured.Unstructured) {
	own := map[string]string{}
	for _, at := range secretsIn(sample.Object) {
		own[at.field] = at.value
		s.add(secret+", "+at.field, at.value)
	}
	changes, _ := vary.Changes(nil, sample, nil)
	variants := map[string]int{}
	for _, c := range append(changes, vary.Metadata(sample, nil)...) {
		for _, at := range secretsIn(c.To.Object) {
			if value, given := own[at.field]; given && value != at.value {
				variants[at.field]++
				s.add(fmt.Sprintf("%s, %s, variant %d", secret, at.field, variants[at.field]), at.value)
			}
		}
	}
}

func (s *Secrets) add(name, value string) {
	name = referenceMark + name
	s.values[name], s.names[value] = value, cmp.Or(s.names[value], name)
}

// Withhold puts the names in place of the values, in each replay of a report.
func (s *Secrets) Withhold(report *reports.Report) {
	for f := range report.All() {
		for i := 0; f.Replay != nil && i < len(f.Replay.Steps); i++ {
			withheld := false
			f.Replay.Steps[i] = rewriteSecrets(f.Replay.Steps[i], func(value string) string {
				withheld = withheld || s.names[value] != ""
				return cmp.Or(s.names[value], value)
			})
			f.Replay.Steps[i].Withheld = withheld
		}
	}
}

// Restore is the inverse of Withhold, for one replay.
func (s *Secrets) Restore(replay *reports.Replay) (err error) {
	for i, stored := range replay.Steps {
		if !stored.Withheld {
			continue
		}
		named := false
		stored.Withheld = false
		stored = rewriteSecrets(stored, func(text string) string {
			if !strings.HasPrefix(text, referenceMark) {
				return text
			}
			value, known := s.values[text]
			if named = true; !known {
				err = fmt.Errorf("steps[%d] takes a value %s, and the samples have no such one", i, text)
			}
			return value
		})
		if named {
			replay.Steps[i] = stored
		}
	}
	return err
}

// rewriteSecrets leaves alone a step that is about anything else, or is damaged.
func rewriteSecrets(stored reports.ReplayStep, rewrite func(string) string) reports.ReplayStep {
	s, err := step.Restore(stored, nil)
	if err != nil || s.Object == nil || !step.IsSecret(s.Object) {
		return stored
	}
	var patch map[string]any
	_ = json.Unmarshal([]byte(s.Patch), &patch) // Restore has checked it, if there is one
	for _, at := range slices.Concat(secretsIn(s.Object.Object), secretsIn(patch)) {
		at.holder[at.key] = rewrite(at.value)
	}
	if patch != nil {
		text, _ := json.Marshal(patch) // it came from JSON
		s.Patch = string(text)
	}
	return s.Stored()
}

// A secretPlace is where a Secret holds one value.
type secretPlace struct {
	holder            map[string]any
	key, field, value string
}

// secretsIn takes the fields of a Secret, or of a patch to one. What kubectl notes in an annotation holds all the values again.
func secretsIn(fields map[string]any) (places []secretPlace) {
	for _, path := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}} {
		found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		holder, _ := found.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(holder)) {
			if value, _ := holder[key].(string); value != "" && (len(path) == 1 || key == corev1.LastAppliedConfigAnnotation) {
				places = append(places, secretPlace{holder, key, strings.Join(path, ".") + "." + key, value})
			}
		}
	}
	return places
}
