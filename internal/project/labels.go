package project

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// fillInLabels replaces the label values that no cluster takes, such as a ${VERSION} that a release fills in.
// Otherwise one of them on a Namespace would keep the whole installation out. It returns those that it replaced.
func fillInLabels(value any) (replaced []string) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			replaced = append(replaced, fillInLabels(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if labels, ok := v[key].(map[string]any); ok && (key == "labels" || key == "matchLabels" || key == "selector") {
				for name, label := range labels {
					if text, ok := label.(string); ok && validation.IsValidLabelValue(text) != nil {
						labels[name], replaced = "made-up", append(replaced, text)
					}
				}
			}
			replaced = append(replaced, fillInLabels(v[key])...)
		}
	}
	return replaced
}
