package format

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
)

// A decoder fills the format's types from the nodes of one file. It is at one field, for the sake of its tags.
type decoder struct {
	file  string
	field field
}

func (d decoder) at(n *yaml.Node) input.Place { return input.At(d.file, n) }

func (d decoder) decode(n *yaml.Node, into reflect.Value) error {
	n = input.Resolve(n)
	if c, ok := into.Addr().Interface().(custom); ok {
		return c.decode(d, n)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(n, into.Elem())
	case reflect.Struct:
		return d.structure(n, into)
	case reflect.Slice:
		return d.list(n, into)
	case reflect.Map:
		return d.labels(n, into)
	}
	value, err := d.scalar(n, into)
	if err == nil {
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
	}
	return err
}

func (d decoder) structure(n *yaml.Node, into reflect.Value) error {
	if into.Type() == stepType && n.Kind == yaml.ScalarNode && !input.IsNull(n) {
		// A bare verb, as in "- settle", has no arguments.
		nothing := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: n.Line, Column: n.Column}
		n = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{n, nothing}, Line: n.Line, Column: n.Column}
	}
	if n.Kind != yaml.MappingNode && !input.IsNull(n) {
		return d.at(n).Errorf("%s must be a map%s", d.subject(into.Type()), withKeys(into.Type()))
	}
	if place := into.FieldByName("Place"); place.IsValid() && place.Type() == placeType {
		place.Set(reflect.ValueOf(d.at(n)))
	}
	given, err := d.entries(n, into)
	if err != nil {
		return err
	}
	return d.checkKeys(n, into.Type(), given)
}

// entries decodes each entry of a map into its field, and returns the keys that had a value.
func (d decoder) entries(n *yaml.Node, into reflect.Value) ([]string, error) {
	var given, written []string
	fields := fieldsOf(into.Type())
	for _, entry := range input.Fields(n) {
		key := entry.Key.Value
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
		switch {
		case strings.HasPrefix(key, extensionPrefix) || slices.Contains(tolerated[into.Type()], key):
			continue
		case i < 0:
			return nil, d.at(entry.Key).Wrap(unknownKey(into.Type(), key))
		case slices.Contains(written, key):
			return nil, d.at(entry.Key).Errorf("%q is given twice", key)
		case !entry.Merged:
			written = append(written, key)
		}
		if input.IsNull(entry.Value) && (into.Type() != stepType || fields[i].Type.Kind() != reflect.Pointer) {
			continue
		}
		target := into.FieldByIndex(fields[i].Index)
		target.SetZero()
		if err := (decoder{d.file, fields[i]}).decode(entry.Value, target); err != nil {
			return nil, err
		}
		given = append(given, key)
	}
	return given, nil
}

func unknownKey(t reflect.Type, key string) error {
	if t == stepType {
		return nearest.Unknown("verb", key, keysOf(fieldsOf(t)))
	}
	return nearest.Unknown("field", key, keysOf(fieldsOf(t)))
}

func (d decoder) checkKeys(n *yaml.Node, t reflect.Type, given []string) error {
	for _, f := range fieldsOf(t) {
		if f.required && !slices.Contains(given, f.key) {
			return d.at(n).Errorf("%s needs %q", d.subject(t), f.key)
		}
		if other, ok := needs[f.key]; ok && slices.Contains(given, f.key) && !slices.Contains(given, other) {
			return d.at(n).Errorf("%q needs %q beside it", f.key, other)
		}
	}
	choices := exclusive[t]
	chosen := slices.DeleteFunc(slices.Clone(choices), func(key string) bool { return !slices.Contains(given, key) })
	switch {
	case len(choices) > 0 && len(chosen) == 0:
		return d.at(n).Errorf("%s needs one of: %s", d.subject(t), strings.Join(choices, ", "))
	case len(chosen) > 1:
		return d.at(n).Errorf("%s has both %q and %q, and takes only one", d.subject(t), chosen[0], chosen[1])
	}
	return nil
}

// subject names what is being decoded, for messages.
func (d decoder) subject(t reflect.Type) string {
	switch {
	case t == stepType:
		return "a step"
	case d.field.key == "":
		return "a scenario"
	case d.field.Type.Kind() == reflect.Slice:
		return "an item of " + d.field.key
	}
	return d.field.key
}

func withKeys(t reflect.Type) string {
	if keys := keysOf(fieldsOf(t)); len(keys) > 0 {
		return ", with keys among: " + strings.Join(keys, ", ")
	}
	return ", and an empty one: {}"
}

func (d decoder) list(n *yaml.Node, into reflect.Value) error {
	if n.Kind == yaml.MappingNode {
		return d.at(n).Errorf(`%s must be a list; start each item with "- "`, d.field.key)
	}
	nodes := items(n)
	if d.field.required && len(nodes) == 0 {
		return d.at(n).Errorf("%s is empty", d.field.key)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(nodes), len(nodes)))
	for i, item := range nodes {
		if err := d.decode(item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// items takes a single value for a list of one, and a list in a list for its items, so that an alias can stand for several.
func items(n *yaml.Node) []*yaml.Node {
	if n = input.Resolve(n); n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	var all []*yaml.Node
	for _, item := range n.Content {
		all = append(all, items(item)...)
	}
	return all
}

func (d decoder) labels(n *yaml.Node, into reflect.Value) (err error) {
	if n.Kind != yaml.MappingNode {
		return d.at(n).Errorf("%s must be a map, such as {app: web}", d.field.key)
	}
	values := map[string]string{}
	for _, entry := range input.Fields(n) {
		if values[entry.Key.Value], err = d.text(entry.Value); err != nil {
			return err
		}
	}
	into.Set(reflect.ValueOf(values))
	return nil
}

func (d decoder) scalar(n *yaml.Node, into reflect.Value) (any, error) {
	switch {
	case into.Type() == durationType:
		return d.duration(n)
	case into.CanInt():
		return d.number(n, into)
	case into.Kind() == reflect.Bool:
		return d.boolean(n)
	case d.field.enum != nil:
		return d.choice(n, d.field.Tag.Get("enum"), d.field.enum)
	}
	return d.text(n)
}

func (d decoder) text(n *yaml.Node) (string, error) {
	if n.Kind != yaml.ScalarNode || input.IsNull(n) {
		return "", d.at(n).Errorf("%s must be text", d.subject(nil))
	}
	return n.Value, nil
}

func (d decoder) choice(n *yaml.Node, what string, valid []string) (string, error) {
	name, err := d.text(n)
	if err != nil {
		return "", err
	}
	if err := nearest.Check(what, name, valid); err != nil {
		return "", d.at(n).Wrap(err)
	}
	return name, nil
}

func (d decoder) duration(n *yaml.Node) (time.Duration, error) {
	duration, err := time.ParseDuration(n.Value)
	if err != nil || duration < 0 {
		return 0, d.at(n).Errorf("%s must be a duration such as 30s, 10m or 48h, not %q", d.field.key, n.Value)
	}
	if longest, err := time.ParseDuration(d.field.Tag.Get("longest")); err == nil && duration > longest {
		return 0, d.at(n).Errorf("%s must be at most %s, not %q", d.field.key, d.field.Tag.Get("longest"), n.Value)
	}
	return duration, nil
}

func (d decoder) number(n *yaml.Node, into reflect.Value) (int64, error) {
	value, _ := input.Value(d.file, &yaml.Node{Kind: yaml.ScalarNode, Value: n.Value})
	number, whole := value.(int64)
	if !whole || number < d.field.min || into.OverflowInt(number) {
		return 0, d.at(n).Errorf("%s must be a whole number, at least %d, not %q", d.field.key, d.field.min, n.Value)
	}
	return number, nil
}

func (d decoder) boolean(n *yaml.Node) (bool, error) {
	value, _ := input.Value(d.file, n)
	truth, ok := value.(bool)
	if !ok {
		return false, d.at(n).Errorf("%s must be true or false, not %q", d.field.key, n.Value)
	}
	return truth, nil
}
