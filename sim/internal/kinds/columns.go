package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
		columns = nameAndAge[T]()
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

func number[T Object, N int | int32 | int64](name string, cell func(T) N) column[T] {
	return column[T]{metav1.TableColumnDefinition{Name: name, Type: "integer"}, func(obj T) any { return int64(cell(obj)) }}
}

func flag[T Object](name string, cell func(T) bool) column[T] {
	return column[T]{metav1.TableColumnDefinition{Name: name, Type: "boolean"}, func(obj T) any { return cell(obj) }}
}

// wide marks a column that only `-o wide` prints.
func wide[T Object](c column[T]) column[T] {
	c.Priority = 1
	return c
}

// nameAndAge puts the columns between the name and the age, and the wide ones after it.
func nameAndAge[T Object](columns ...column[T]) []column[T] {
	all := slices.Concat([]column[T]{nameColumn[T]()}, columns, []column[T]{ageColumn[T]()})
	slices.SortStableFunc(all, func(a, b column[T]) int { return cmp.Compare(a.Priority, b.Priority) })
	return all
}

const (
	none  = "<none>"
	unset = "<unset>"
)

// joined lists one text for each item, with commas between.
func joined[E any](items []E, text func(E) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ",")
}

// abridged lists the first three texts, and counts the rest.
func abridged(texts []string) string {
	const shown = 3
	if len(texts) <= shown {
		return strings.Join(texts, ",")
	}
	return fmt.Sprintf("%s + %d more...", strings.Join(texts[:shown], ","), len(texts)-shown)
}

func ratio[N int | int32](part, whole N) string { return fmt.Sprintf("%d/%d", part, whole) }

// controllerOf names an object's controller as kubectl does: "statefulset.apps/db".
func controllerOf[T Object](obj T) string {
	owner := metav1.GetControllerOfNoCopy(obj)
	if owner == nil {
		return none
	}
	return strings.ToLower(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()) + "/" + owner.Name
}

// nameAndCreation are the columns of the kinds for which the real server has no table of their own.
func nameAndCreation[T Object]() []column[T] {
	created := text("Created At", func(obj T) string { return obj.GetCreationTimestamp().UTC().Format(time.RFC3339) })
	created.Type = "date"
	return []column[T]{nameColumn[T](), created}
}
