package kinds

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

// A column is one column of what `kubectl get` prints.
type column[T Object] struct {
	metav1.TableColumnDefinition
	cell func(obj T) any
}

func text[T Object](name string, cell func(T) string) column[T] {
	return column[T]{metav1.TableColumnDefinition{Name: name, Type: "string"}, func(obj T) any { return cell(obj) }}
}

func nameColumn[T Object]() column[T] {
	c := text("Name", T.GetName)
	c.Format = "name"
	return c
}

func ageColumn[T Object]() column[T] {
	return text("Age", func(obj T) string { return since(obj.GetCreationTimestamp().Time) })
}

func since(t time.Time) string {
	if t.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(time.Since(t))
}

// table erases the columns' type. A kind that states none shows its name and age.
func table[T Object](columns []column[T]) ([]metav1.TableColumnDefinition, func(Object) []any) {
	if columns == nil {
		columns = []column[T]{nameColumn[T](), ageColumn[T]()}
	}
	definitions := make([]metav1.TableColumnDefinition, len(columns))
	for i, c := range columns {
		definitions[i] = c.TableColumnDefinition
	}
	return definitions, func(obj Object) []any {
		cells := make([]any, len(columns))
		for i, c := range columns {
			cells[i] = c.cell(obj.(T))
		}
		return cells
	}
}
