package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// mostDeselected is how many objects lose a label.
const mostDeselected = 3

// Deselections takes from given objects a label that another sample has in its spec, as a selector does.
func (g *Given) Deselections() (all []Workload) {
	for _, o := range g.All() {
		labels := o.GetLabels()
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			if len(all) < mostDeselected && slices.ContainsFunc(g.Samples, func(s object) bool { return s != o && selectsBy(s.Object["spec"], key, labels[key]) }) {
				quoted, _ := json.Marshal(key) // A string always has a JSON form.
				all = append(all, g.installed().patch(o, fmt.Sprintf(`{"metadata":{"labels":{%s:null}}}`, quoted)).as(Surroundings, "taking the label "+key+" from "+title(o)))
				break
			}
		}
	}
	return all
}

// selectsBy reports whether a value holds a label, or an expression about its key.
func selectsBy(value any, key, label string) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return selectsBy(item, key, label) })
	case map[string]any:
		return v[key] == label || v["key"] == key && v["operator"] != nil || selectsBy(slices.Collect(maps.Values(v)), key, label)
	}
	return false
}
