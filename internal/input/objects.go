package input

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Object is a Kubernetes object as it was written, status and server metadata included.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int
	// Shadowed is the place of a key that is given again further down, where the later value counts. It may be nil.
	Shadowed *Place
}

// Place returns where the object starts.
func (o Object) Place() Place {
	return Place{File: o.File, Line: o.Line}
}

// Objects reads the objects in files and folders, in order, with lists flattened.
// A path that holds none is an error. In a folder (see [Files]), whatever does not
// look like an object is skipped; in a file that was named, it is an error.
func Objects(paths ...string) ([]Object, error) {
	var all []Object
	if err := EachObject(paths, appendTo(&all)); err != nil {
		return nil, err
	}
	return all, nil
}

// EachObject is [Objects] for a caller that need not hold them all at once.
func EachObject(paths []string, visit func(Object) error) error {
	for _, path := range paths {
		found := false
		err := eachAt(path, func(o Object) error {
			found = true
			return visit(o)
		})
		if err != nil {
			return err
		}
		if !found {
			return Place{File: path}.Errorf("holds no Kubernetes objects in YAML or JSON")
		}
	}
	return nil
}

func eachAt(path string, visit func(Object) error) error {
	if folder, err := IsFolder(path); err != nil {
		return err
	} else if folder {
		return eachInFolder(path, visit)
	}
	text, err := ReadFile(path)
	if err != nil {
		return err
	}
	return eachIn(path, text, func(*yaml.Node) bool { return true }, visit)
}

func eachIn(file string, text []byte, wanted func(document *yaml.Node) bool, visit func(Object) error) error {
	c := collector{file: file, visit: visit}
	return EachOfLong(Place{File: file, Line: 1}, text, func(document *yaml.Node) error {
		if !wanted(document) {
			return nil
		}
		c.consumes = !sharesNodes(document)
		return c.addAll([]*yaml.Node{document}, "", "")
	})
}

func sharesNodes(n *yaml.Node) bool {
	return n.Anchor != "" || n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, sharesNodes)
}

// eachInFolder takes those documents that are meant as objects. A broken file is an error only if it may hold some.
func eachInFolder(folder string, visit func(Object) error) error {
	files, err := Files(folder)
	for i := 0; i < len(files) && err == nil; i++ {
		var text []byte
		if text, err = ReadFile(files[i]); text != nil && !objectMark.Match(text) {
			err = nil
		} else if err == nil {
			err = eachIn(files[i], text, meantAsObject, visit)
		}
	}
	return err
}

// objectMark is in every file that holds objects, even if one of the two keys was forgotten or the encoding is not ours.
var objectMark = regexp.MustCompile(`apiVersion|(?m:^kind:)|\x00`)

func meantAsObject(n *yaml.Node) bool {
	if n = Resolve(n); n.Kind == yaml.SequenceNode {
		return len(n.Content) > 0 && meantAsObject(n.Content[0])
	}
	apiVersion, kind := Text(n, "apiVersion"), Text(n, "kind")
	has := func(key string) bool { return Lookup(n, key) != nil }
	switch {
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") || strings.HasPrefix(apiVersion, "reconsim/"):
		return false
	case has("metadata") || ListItems(n) != nil:
		return apiVersion != "" || kind != ""
	}
	// An expectation needs no name. Tools' own configuration has a kind too, but none of these keys.
	return apiVersion != "" && kind != "" && slices.ContainsFunc([]string{"spec", "status", "data"}, has)
}

// ObjectsIn converts nodes of a file to objects. A node is an object, a List, or a sequence of those.
func ObjectsIn(file string, nodes ...*yaml.Node) ([]Object, error) {
	var objects []Object
	err := (&collector{file: file, visit: appendTo(&objects)}).addAll(nodes, "", "")
	return objects, err
}

type collector struct {
	file  string
	visit func(Object) error
	// consumes lets go of each item's nodes as it is converted, since they take twice the memory of its values.
	consumes bool
}

// addAll takes the apiVersion and kind of nodes that state none, as the items of an API server's list do not.
func (c *collector) addAll(nodes []*yaml.Node, apiVersion, kind string) error {
	for i, n := range nodes {
		if c.consumes {
			nodes[i] = nil
		}
		n, err := Item(c.file, n)
		if err != nil {
			return err
		}
		switch n, items := Resolve(n), ListItems(n); {
		case IsNull(n):
		case n.Kind == yaml.SequenceNode:
			err = c.addAll(n.Content, apiVersion, kind)
		case items != nil:
			err = c.addAll(items.Content, Text(n, "apiVersion"), strings.TrimSuffix(Text(n, "kind"), "List"))
		default:
			err = c.add(n, apiVersion, kind)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ListItems returns the items of a List, or nil for anything else.
func ListItems(n *yaml.Node) *yaml.Node {
	items := Lookup(n, "items")
	if items == nil || !strings.HasSuffix(Text(n, "kind"), "List") || Text(Lookup(n, "metadata"), "name") != "" {
		return nil
	}
	if items.Kind != yaml.SequenceNode && !IsNull(items) {
		return nil
	}
	return items
}

func (c *collector) add(n *yaml.Node, apiVersion, kind string) error {
	place := At(c.file, n)
	if n.Kind != yaml.MappingNode {
		return place.Errorf("expected a Kubernetes object, with apiVersion and kind")
	}
	content, err := mapValue(c.file, n)
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: content}
	if object.GetKind() == "" && kind != "" {
		object.SetAPIVersion(apiVersion)
		object.SetKind(kind)
	}
	if err := checkIdentity(place, object); err != nil {
		return err
	}
	added := Object{Unstructured: object, File: c.file, Line: n.Line}
	if key := shadowed(n); key != nil {
		added.Shadowed = &Place{File: c.file, Line: key.Line, Column: key.Column}
	}
	return c.visit(added)
}

// checkIdentity refuses what the accessors of an unstructured object would read as empty, without a word.
func checkIdentity(place Place, object *unstructured.Unstructured) error {
	if object.GetKind() == "" {
		return place.Errorf("the object has no kind")
	}
	if version, err := schema.ParseGroupVersion(object.GetAPIVersion()); err != nil || version.Version == "" {
		return place.Errorf("the %s needs an apiVersion, such as v1 or apps/v1", object.GetKind())
	}
	metadata, isMap := object.Object["metadata"].(map[string]any)
	if !isMap && object.Object["metadata"] != nil {
		return place.Errorf("the metadata of the %s must be a map", object.GetKind())
	}
	for _, key := range []string{"name", "namespace"} {
		if _, isText := metadata[key].(string); !isText && metadata[key] != nil {
			return place.Errorf("metadata.%s of the %s is read as %v, which is not text; quote it", key, object.GetKind(), metadata[key])
		}
	}
	return nil
}
