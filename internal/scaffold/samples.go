package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/required"
)

// A sample is a file with one object that the cluster accepts as it is.
type sample struct {
	Path string
	// Custom is set for the project's own kinds, which the test deletes and makes again.
	Custom bool
}

func (p *Plan) readSamples(project *project, c *cluster) error {
	objects, err := p.sampleObjects(project)
	if err != nil {
		return err
	}
	objects = p.servable(c, objects)
	objects = append(objects, c.inventSamples(project, objects)...)
	for _, obj := range objects {
		p.complete(c, obj)
	}
	objects = append(namespacesOf(objects), objects...)
	slices.SortStableFunc(objects, func(a, b input.Object) int { return cmp.Compare(c.rank(a), c.rank(b)) })
	for _, obj := range objects {
		if err := p.addSample(project, c, obj); err != nil {
			return err
		}
	}
	if len(objects) == 0 {
		p.note("There is no sample in %s, so the test only starts the operator. Add steps that apply what it watches.", sampleFolder)
	}
	return nil
}

// sampleObjects reads file by file, so that a broken sample is an error and not skipped.
func (p *Plan) sampleObjects(project *project) (all []input.Object, err error) {
	if !project.has(sampleFolder) {
		return nil, nil
	}
	files, err := input.Files(project.path(sampleFolder))
	for _, file := range files {
		documents, err := input.Documents(file)
		if err != nil {
			return nil, err
		}
		objects, err := input.ObjectsIn(file, documents...)
		if err != nil {
			p.note("A sample is left out: %v.", err)
		}
		all = append(all, objects...)
	}
	return all, err
}

// servable drops the samples of unknown kinds, and keeps one of those that name
// the same object. That is the storage version's, which needs no conversion.
func (p *Plan) servable(c *cluster, objects []input.Object) (kept []input.Object) {
	for _, obj := range objects {
		twin := slices.IndexFunc(kept, func(other input.Object) bool { return identity(other) == identity(obj) })
		switch {
		case c.version(obj) == nil && !scheme.Scheme.Recognizes(obj.GroupVersionKind()):
			p.note("%s is left out: %s has no CRD that serves %s %s.", obj.Place(), crdFolder, obj.GetAPIVersion(), obj.GetKind())
		case twin < 0:
			kept = append(kept, obj)
		case c.version(obj) != nil && c.version(obj).Storage && !c.version(kept[twin]).Storage:
			kept[twin] = obj
		}
	}
	return kept
}

func identity(obj input.Object) string {
	return fmt.Sprint(obj.GroupVersionKind().GroupKind(), "/", obj.GetNamespace(), "/", obj.GetName(), "/", obj.GetGenerateName())
}

// version returns the served version of a CRD that obj belongs to, or nil.
func (c *cluster) version(obj input.Object) *apiextensionsv1.CustomResourceDefinitionVersion {
	kind := obj.GroupVersionKind()
	if crd := c.definitions[kind.GroupKind()]; crd != nil {
		for i, version := range crd.Spec.Versions {
			if version.Name == kind.Version && version.Served {
				return &crd.Spec.Versions[i]
			}
		}
	}
	return nil
}

// inventSamples makes an object of each kind that has a controller and no sample.
func (c *cluster) inventSamples(project *project, have []input.Object) (invented []input.Object) {
	for _, r := range project.Resources {
		obj := newObject(r.groupKind().WithVersion(r.Version).GroupVersion().String(), r.Kind, strings.ToLower(r.Kind)+"-sample")
		sameKind := func(other input.Object) bool { return other.GroupVersionKind().GroupKind() == r.groupKind() }
		if r.hasController() && c.version(obj) != nil && !slices.ContainsFunc(slices.Concat(have, invented), sameKind) {
			invented = append(invented, obj)
		}
	}
	return invented
}

func newObject(apiVersion, kind, name string) input.Object {
	return input.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name},
	}}}
}

// complete gives obj a name, the operator's namespace, and the fields that its schema requires.
func (p *Plan) complete(c *cluster, obj input.Object) {
	if obj.GetName() == "" {
		obj.SetName(obj.GetGenerateName() + "sample")
	}
	crd := c.definitions[obj.GroupVersionKind().GroupKind()]
	if c.Namespace != "" && obj.GetKind() != "Namespace" && (crd == nil || crd.Spec.Scope == apiextensionsv1.NamespaceScoped) {
		obj.SetNamespace(c.Namespace)
	}
	if version := c.version(obj); version != nil && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
		if guessed := required.Fill(obj.Object, version.Schema.OpenAPIV3Schema, ""); len(guessed) > 0 {
			p.note("%s has made-up values for %s, which the CRD requires; put real ones there.", copyPath(obj), strings.Join(guessed, ", "))
		}
	}
}

// namespacesOf returns the namespaces that the objects need and do not make.
func namespacesOf(objects []input.Object) (missing []input.Object) {
	known := map[string]bool{"": true, "default": true}
	for _, obj := range objects {
		if obj.GetKind() == "Namespace" {
			known[obj.GetName()] = true
		}
	}
	for _, obj := range objects {
		if name := obj.GetNamespace(); !known[name] {
			known[name] = true
			missing = append(missing, newObject("v1", "Namespace", name))
		}
	}
	return missing
}

// rank puts namespaces first, and then what custom objects may refer to.
func (c *cluster) rank(obj input.Object) int {
	switch {
	case c.version(obj) != nil:
		return 2
	case obj.GetKind() == "Namespace":
		return 0
	}
	return 1
}

// addSample refers to the project's own file where that will do, and otherwise plans a copy.
func (p *Plan) addSample(project *project, c *cluster, obj input.Object) error {
	s := sample{Path: project.relative(obj.File), Custom: c.version(obj) != nil}
	content, err := yaml.Marshal(obj.Object)
	if err != nil {
		return err
	}
	if !holdsOnly(obj.File, content) {
		s.Path = copyPath(obj)
		p.add(s.Path, append([]byte("# A sample that the cluster accepts as it is. The more of its spec you fill in, the more gets tested.\n"), content...))
	}
	c.Samples = append(c.Samples, s)
	return nil
}

func copyPath(obj input.Object) string {
	kind := obj.GroupVersionKind()
	group, _, _ := strings.Cut(kind.Group, ".")
	words := slices.DeleteFunc([]string{group, kind.Kind, obj.GetNamespace(), obj.GetName()}, func(word string) bool { return word == "" })
	return home + "/samples/" + fileName(words...) + ".yaml"
}

// holdsOnly reports whether a plain YAML reader, such as the test's, finds just
// the given document in a file.
func holdsOnly(file string, document []byte) bool {
	var got, want any
	data, err := os.ReadFile(file)
	documents, _ := input.Documents(file)
	return err == nil && len(documents) == 1 &&
		yaml.Unmarshal(data, &got) == nil && yaml.Unmarshal(document, &want) == nil && reflect.DeepEqual(got, want)
}
