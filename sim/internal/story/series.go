package story

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The most that is plotted.
const (
	maxSeries = 16
	maxPoints = 500
)

// Series returns the history of the whole numbers at the top of spec and status,
// in the objects that the user made.
func Series(history []*trace.Change) []reports.Series {
	var all []reports.Series
	users := map[trace.Ref]bool{}
	for _, c := range history {
		if users[c.Object] = users[c.Object] || c.Old == nil && c.By.Role == trace.ByUser; !users[c.Object] {
			continue
		}
		for _, d := range state.Diff(c.Object, numbers(state.Lasting(c.Old)), numbers(state.Lasting(c.New))) {
			value, _ := d.Is.(int64)
			all = plot(all, c.Object.String(), d.Path, reports.Point{At: c.At, Value: float64(value)})
		}
	}
	return all
}

func numbers(fields state.Fields) state.Fields {
	found := state.Fields{}
	for _, section := range []string{"spec", "status"} {
		values, _ := fields[section].(state.Fields)
		for key, value := range values {
			if _, whole := value.(int64); whole && key != "port" {
				found[section+"."+key] = value
			}
		}
	}
	return found
}

func plot(all []reports.Series, object, field string, point reports.Point) []reports.Series {
	i := slices.IndexFunc(all, func(s reports.Series) bool { return s.Object == object && s.Field == field })
	switch {
	case i < 0 && len(all) < maxSeries:
		return append(all, reports.Series{Object: object, Field: field, Points: []reports.Point{point}})
	case i >= 0 && len(all[i].Points) < maxPoints:
		all[i].Points = append(all[i].Points, point)
	}
	return all
}
