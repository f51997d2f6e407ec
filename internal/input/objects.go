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
	for _, path := range paths {
		objects, err := pathObjects(path)
		if err != nil {
			return nil, err
		}
		if len(objects) == 0 {
			return nil, Place{File: path}.Errorf("holds no Kubernetes objects in YAML or JSON")
		}
		all = append(all, objects...)
	}
	return all, nil
}

func pathObjects(path string) ([]Object, error) {
	if folder, err := IsFolder(path); err != nil {
		return nil, err
	} else if folder {
		return folderObjects(path)
	}
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return objectsOf(path, text, func(*yaml.Node) bool { return true })
}

func objectsOf(file string, text []byte, wanted func(document *yaml.Node) bool) ([]Object, error) {
	c := collector{file: file}
	err := eachDocument(Place{File: file, Line: 1}, text, func(document *yaml.Node) error {
		if !wanted(document) {
			return nil
		}
		c.consumes = !sharesNodes(document)
		return c.addAll([]*yaml.Node{document}, "", "")
	})
	return c.objects, err
}

func sharesNodes(n *yaml.Node) bool {
	return n.Anchor != "" || n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, sharesNodes)
}

func folderObjects(folder string) ([]Object, error) {
	files, err := Files(folder)
	if err != nil {
		return nil, err
	}
	var all []Object
	for _, file := range files {
		objects, err := objectsAmong(file)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// objectMark is in every file that holds objects, even if one of the two keys was forgotten or the encoding is not ours.
var objectMark = regexp.MustCompile(`apiVersion|(?m:^kind:)|\x00`)

// objectsAmong returns those documents of a file that are meant as objects.
// A broken file is an error only if it may hold some.
func objectsAmong(file string) ([]Object, error) {
	text, err := ReadFile(file)
	if text != nil && !objectMark.Match(text) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return objectsOf(file, text, meantAsObject)
}

func meantAsObject(n *yaml.Node) bool {
	if n = Resolve(n); n.Kind == yaml.SequenceNode {
		return len(n.Content) > 0 && meantAsObject(n.Content[0])
	}
	apiVersion, kind := Text(n, "apiVersion"), Text(n, "kind")
	has := func(key string) bool { return Lookup(n, key) != nil }
	switch {
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") || strings.HasPrefix(apiVersion, "reconsim/"):
		return false
	case has("metadata") || listItems(n) != nil:
		return apiVersion != "" || kind != ""
	}
	// An expectation needs no name. Tools' own configuration has a kind too, but none of these keys.
	return apiVersion != "" && kind != "" && slices.ContainsFunc([]string{"spec", "status", "data"}, has)
}

// ObjectsIn converts nodes of a file to objects. A node is an object, a List, or a sequence of those.
func ObjectsIn(file string, nodes ...*yaml.Node) ([]Object, error) {
	c := collector{file: file}
	err := c.addAll(nodes, "", "")
	return c.objects, err
}

type collector struct {
	file    string
	objects []Object
	// consumes lets go of each item's nodes as it is converted, since they take twice the memory of its values.
	consumes bool
}

// addAll takes the apiVersion and kind of nodes that state none, as the items of an API server's list do not.
func (c *collector) addAll(nodes []*yaml.Node, apiVersion, kind string) error {
	for i, n := range nodes {
		if c.consumes {
			nodes[i] = nil
		}
		var err error
		switch n, items := Resolve(n), listItems(n); {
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

// listItems returns the items of a List, or nil for anything else.
func listItems(n *yaml.Node) *yaml.Node {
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
	c.objects = append(c.objects, added)
	return nil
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
