package story

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The most that is plotted.
const (
	maxSeries = 32
	maxPoints = 500
)

// Series returns the history of the whole numbers at the top of spec and status,
// in the objects that the user made.
func (a *Account) Series() []reports.Series {
	var all []reports.Series
	made := map[trace.Ref]reports.Point{}
	for _, e := range a.entries {
		for _, c := range e.Changes {
			point := reports.Point{At: c.At, Move: a.rows[e], Gone: c.New == nil}
			if _, plotted := made[c.Object]; !plotted && (c.Old != nil || c.By.Role != trace.ByUser) {
				continue
			} else if c.Old == nil {
				made[c.Object] = point
			}
			all = plot(all, c, made[c.Object], point)
		}
	}
	return all
}

// plot adds a change to the series of its object. A number that is absent is 0, from the point at which the object was made.
func plot(all []reports.Series, c *trace.Change, made, point reports.Point) []reports.Series {
	object, values := c.Object.String(), numbers(c.New)
	for _, field := range slices.Sorted(maps.Keys(values)) {
		if len(all) < maxSeries && !slices.ContainsFunc(all, func(s reports.Series) bool { return s.Object == object && s.Field == field }) {
			all = append(all, reports.Series{Object: object, Field: field})
			if c.Old != nil && strings.HasPrefix(field, "status") {
				all[len(all)-1].Points = []reports.Point{made}
			}
		}
	}
	for i, s := range all {
		point.Value = float64(values[s.Field])
		n := len(s.Points)
		if s.Object == object && (n == 0 || point.Gone || s.Points[n-1].Gone || s.Points[n-1].Value != point.Value && n < maxPoints) {
			all[i].Points = append(s.Points, point)
		}
	}
	return all
}

func numbers(object kinds.Object) map[string]int64 {
	if object == nil {
		return nil
	}
	found := zeroCounts(object)
	fields := state.Lasting(object)
	for _, section := range []string{"spec", "status"} {
		values, _ := fields[section].(state.Fields)
		for key, value := range values {
			if whole, ok := value.(int64); ok && key != "port" {
				found[section+"."+key] = whole
			}
		}
	}
	return found
}

// zeroCounts names the counts in a built-in kind's status. Its JSON leaves out those that are 0, as readyReplicas is when nothing gets ready.
func zeroCounts(object kinds.Object) map[string]int64 {
	counts := map[string]int64{}
	if status, ok := reflect.TypeOf(object).Elem().FieldByName("Status"); ok && status.Type.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(status.Type) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Type.Kind() == reflect.Int32 {
				counts["status."+name] = 0
			}
		}
	}
	return counts
}
