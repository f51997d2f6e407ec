package project

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/crdschema"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/internal/required"
	"github.com/reconsim/reconsim/internal/shape"
)

// samplePlaces are where repositories keep samples, the likeliest first.
var samplePlaces = []string{"config/samples", "config/examples", "samples", "examples", "example", "*/examples", "*/samples", "*/*/examples", "*/*/samples", "deploy/crds"}

// triedPerKind bounds the samples of one kind that are offered to the cluster.
const triedPerKind = 4

// A Sample is a custom object, after the objects that it needs.
type Sample []input.Object

// Object returns the custom object.
func (s Sample) Object() input.Object { return s[len(s)-1] }

// Resource returns the resource of a sample's kind.
func (in *Installation) Resource(s Sample) schema.GroupResource {
	d := in.definition(s.Object().GroupVersionKind().GroupKind())
	return schema.GroupResource{Group: d.Spec.Group, Resource: d.Spec.Names.Plural}
}

// ReadSamples returns the objects of kinds that the cluster has, in files and folders.
// What is wrong with a file in a folder is no error: it is passed over, and among the reasons.
func (in *Installation) ReadSamples(paths ...string) (objects []input.Object, reasons []error, err error) {
	for _, path := range paths {
		folder, err := input.IsFolder(path)
		if err != nil {
			return nil, nil, err
		}
		files := []string{path}
		if folder {
			if files, err = input.Files(path); err != nil {
				return nil, nil, err
			}
		}
		for _, file := range files {
			found, faults := in.samplesIn(file)
			if len(faults) > 0 && !folder {
				return nil, nil, faults[0]
			}
			objects, reasons = append(objects, found...), append(reasons, faults...)
		}
	}
	return objects, reasons, nil
}

func (in *Installation) samplesIn(file string) (objects []input.Object, faults []error) {
	read := func(file string) ([]input.Object, error) { return input.Objects(file) }
	if isPage(file) {
		read = objectsOnPage
	}
	found, err := read(file)
	if err != nil {
		return nil, []error{err}
	}
	generated := map[string]int{}
	for _, o := range found {
		if prefix := o.GetGenerateName(); o.GetName() == "" && prefix != "" {
			o.SetName(prefix + "sample")
			if generated[prefix]++; generated[prefix] > 1 {
				o.SetName(o.GetName() + strconv.Itoa(generated[prefix]))
			}
		}
		if in.serves(o.GroupVersionKind()) && o.GetName() != "" {
			objects = append(objects, o)
		} else {
			faults = append(faults, o.Place().Errorf("the cluster has no %s of %s, or the object has no name; add its CRD with --manifests", o.GetKind(), o.GetAPIVersion()))
		}
	}
	return objects, faults
}

// FindSamples returns a few samples of each custom kind, the plainest first. The last of
// each kind is made from its schema, and has no file.
func (in *Installation) FindSamples(root string) (samples []Sample) {
	pool := in.usualSamples(root)
	pool = append(pool, in.straySamples(root, yamlFiles(root), pool)...)
	pool = append(pool, in.straySamples(repositoryOf(root), guides(repositoryOf(root)), pool)...)
	held := map[string]bool{}
	for _, o := range pool {
		if o.GetKind() == "Secret" || o.GetKind() == "ConfigMap" {
			held[filepath.Join(filepath.Dir(o.File), o.GetName())] = true
		}
	}
	slices.SortStableFunc(pool, func(a, b input.Object) int { return min(unmet(a, held), 1) - min(unmet(b, held), 1) })
	for _, o := range pool {
		delete(o.Object, "status")
		in.pruned[originOf(o)] = in.shapeOf(o).Prune(o.Object)
	}
	slices.SortStableFunc(pool, func(a, b input.Object) int { return min(len(in.Pruned(a)), 1) - min(len(in.Pruned(b)), 1) })
	slices.SortStableFunc(pool, func(a, b input.Object) int { return substance(b) - substance(a) })
	for _, d := range in.definitions {
		tried := 0
		for _, o := range pool {
			if kind := o.GroupVersionKind(); tried < triedPerKind && in.definition(kind.GroupKind()) == d {
				samples, tried = append(samples, in.withNeeds(o, pool)), tried+1
			}
		}
		if in.borrowed[d.Name] {
			continue // The webhooks of another operator are not there to refuse or complete an object that is made up.
		}
		stored := max(0, slices.IndexFunc(d.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage }))
		kind := d.Spec.Names.Kind
		samples = append(samples, Sample{newObject(d.Spec.Group+"/"+d.Spec.Versions[stored].Name, kind, "", strings.ToLower(kind)+"-sample")})
	}
	for _, s := range samples {
		if in.Complete(s); s.Object().File == "" {
			in.mend(s.Object())
		}
	}
	return samples
}

// substance is 0 for a placeholder, whose spec is empty as kubebuilder writes it, and otherwise 1. A placeholder gives an operator little to do.
func substance(o input.Object) int { return min(len(valuesIn(o.Object["spec"])), 1) }

// usualSamples returns the objects in the usual places, those of each place with the plainest first.
func (in *Installation) usualSamples(root string) (pool []input.Object) {
	var read []string
	for _, pattern := range samplePlaces {
		places := slices.DeleteFunc(glob(root, pattern), func(place string) bool { return slices.Contains(read, place) })
		read = append(read, places...)
		found, _, _ := in.ReadSamples(places...) // A place that cannot be read has no samples.
		slices.SortStableFunc(found, func(a, b input.Object) int { return in.plainness(a) - in.plainness(b) })
		pool = append(pool, found...)
	}
	return pool
}

// BuiltInSamples is for an operator with no custom kind. It returns the objects of a few files that have one of a watched kind, the plainest first.
func (in *Installation) BuiltInSamples(root string, watched func(schema.GroupResource) bool) (files [][]input.Object) {
	pool, taken := in.usualSamples(root), map[string]bool{}
	for _, o := range pool {
		if len(files) < triedPerKind && !taken[o.File] && watched(ResourceOf(o)) && in.definition(o.GroupVersionKind().GroupKind()) == nil {
			samples := slices.DeleteFunc(slices.Clone(pool), func(other input.Object) bool { return other.File != o.File })
			in.Complete(samples)
			files, taken[o.File] = append(files, samples), true
		}
	}
	return files
}

// unmet counts the Secrets and ConfigMaps that a sample names, and that its folder lacks.
func unmet(sample input.Object, held map[string]bool) (n int) {
	for _, name := range reference.Names(sample.Object["spec"]) {
		if !held[filepath.Join(filepath.Dir(sample.File), name)] {
			n++
		}
	}
	return n
}

// straySamples looks in files for the kinds of which the pool has no sample, or only a placeholder. It passes over tests, and what the manifests hold.
func (in *Installation) straySamples(root string, files []string, pool []input.Object) (stray []input.Object) {
	lacking := slices.DeleteFunc(slices.Clone(in.definitions), func(d *apiextensionsv1.CustomResourceDefinition) bool {
		return in.borrowed[d.Name] || slices.ContainsFunc(pool, func(o input.Object) bool {
			return in.definition(o.GroupVersionKind().GroupKind()) == d && substance(o) > 0
		})
	})
	if len(lacking) == 0 {
		return nil
	}
	for _, file := range files {
		if slices.ContainsFunc(pool, func(o input.Object) bool { return o.File == file }) {
			continue
		}
		text, _ := input.ReadFile(file)
		if distance(root, file) >= ofTests || bytes.Contains(text, []byte("openAPIV3Schema")) || !slices.ContainsFunc(lacking, func(d *apiextensionsv1.CustomResourceDefinition) bool {
			return bytes.Contains(text, []byte(d.Spec.Group+"/")) && bytes.Contains(text, []byte(d.Spec.Names.Kind))
		}) {
			continue
		}
		found, _ := in.samplesIn(file)
		stray = append(stray, slices.DeleteFunc(found, func(o input.Object) bool {
			return slices.ContainsFunc(in.Objects, func(own input.Object) bool {
				return own.GetKind() == o.GetKind() && strings.HasSuffix(own.GetName(), o.GetName())
			})
		})...)
	}
	slices.SortStableFunc(stray, func(a, b input.Object) int { return in.plainness(a) - in.plainness(b) })
	return stray
}

// Singles returns the custom objects of the manifests that are the only ones of their kinds.
func (in *Installation) Singles() (singles []Sample) {
	for _, d := range in.definitions {
		same := slices.DeleteFunc(slices.Clone(in.Objects), func(o input.Object) bool { return in.definition(o.GroupVersionKind().GroupKind()) != d })
		if len(same) == 1 {
			singles = append(singles, same)
		}
	}
	return singles
}

// mend has a sample that was made from its schema meet that schema's rules.
func (in *Installation) mend(o input.Object) {
	version := in.version(o.GroupVersionKind())
	if version == nil || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return
	}
	// The cluster reports a schema that is broken.
	if d, err := crdschema.New(version.Schema.OpenAPIV3Schema, false); err == nil {
		required.Mend(o.Object, version.Schema.OpenAPIV3Schema, func() error { return d.Check(o.Object, nil) })
	}
}

var plainName = regexp.MustCompile(`(?i)minimal|basic|simple|quick`)

// plainness is lower for a sample that names no kind which the cluster lacks, in the stored version, and in a file with a short path or a plain name.
func (in *Installation) plainness(o input.Object) int {
	score := len(filepath.Base(o.File)) + 20*strings.Count(filepath.ToSlash(o.File), "/")
	if plainName.MatchString(filepath.Base(o.File)) {
		score -= 30
	}
	if version := in.version(o.GroupVersionKind()); version != nil && !version.Storage {
		score += 1000
	}
	if in.namesUnserved(o.Object["spec"]) {
		score += 2000
	}
	return score
}

// namesUnserved reports whether a value holds or refers to an object whose CRD the cluster lacks.
func (in *Installation) namesUnserved(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, in.namesUnserved)
	case map[string]any:
		kind := (&unstructured.Unstructured{Object: v}).GroupVersionKind()
		return kind.Group != "" && kind.Kind != "" && !in.serves(kind) || in.namesUnserved(slices.Collect(maps.Values(v)))
	}
	return false
}

// withNeeds adds the objects that the sample names, and that those name in turn.
func (in *Installation) withNeeds(sample input.Object, pool []input.Object) Sample {
	found := Sample{sample}
	for i := 0; i < len(found); i++ {
		for _, name := range stringsIn(found[i].Object["spec"]) {
			named := slices.DeleteFunc(slices.Clone(pool), func(o input.Object) bool {
				// An object of its own kind, or one that names it back, is another sample.
				return o.GetName() != name || o.GetKind() == sample.GetKind() || filepath.Dir(o.File) != filepath.Dir(sample.File) ||
					o.File != sample.File && (name == sample.GetName() || (isWorkload(o) || o.GetKind() == "Pod") && !namesAs(found[i].Object["spec"], o.GetKind(), name))
			})
			slices.SortStableFunc(named, func(a, b input.Object) int { return cmp.Compare(far(a, sample), far(b, sample)) })
			found = Distinct(append(found, named...))
		}
	}
	slices.Reverse(found)
	for i := range found {
		found[i].Unstructured = found[i].DeepCopy()
	}
	return found
}

func far(o, from input.Object) int {
	if o.File == from.File {
		return 0
	}
	return 1
}

// valuesIn returns the strings, numbers and booleans in a value, in no order.
func valuesIn(value any) (found []any) {
	switch v := value.(type) {
	case nil:
	case []any:
		for _, item := range v {
			found = append(found, valuesIn(item)...)
		}
	case map[string]any:
		return valuesIn(slices.Collect(maps.Values(v)))
	default:
		return []any{v}
	}
	return found
}

func stringsIn(value any) (found []string) {
	for _, v := range valuesIn(value) {
		if text, ok := v.(string); ok {
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Complete gives objects the fields that their schemas require, and takes away what only a server writes.
func (in *Installation) Complete(objects []input.Object) {
	for _, o := range objects {
		delete(o.Object, "status")
		o.SetResourceVersion("")
		o.SetUID("")
		if version := in.version(o.GroupVersionKind()); version != nil && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			if guessed := required.Fill(o.Object, version.Schema.OpenAPIV3Schema, ""); len(guessed) > 0 {
				in.guessed[originOf(o)] = guessed
			}
		}
	}
}

func (in *Installation) shapeOf(o input.Object) shape.Kind {
	var kinds shape.Kinds
	if d := in.definition(o.GroupVersionKind().GroupKind()); d != nil {
		kinds.Learn(d)
	}
	kind, _ := kinds.Of(o.GroupVersionKind()) // Samples have versions that are served.
	return kind
}

// Misfit returns an error if a sample has a field or a type that its kind does not allow. It needs no cluster.
func (in *Installation) Misfit(sample input.Object) error {
	return in.shapeOf(sample).Check(sample.Object, shape.Use{})
}

// Pruned returns the fields that [Installation.FindSamples] has taken from a sample, since its kind does not have them, or no longer.
func (in *Installation) Pruned(sample input.Object) []string { return in.pruned[originOf(sample)] }

// Guessed returns the fields of a sample whose values [Installation.Complete] has made up.
func (in *Installation) Guessed(sample input.Object) []string { return in.guessed[originOf(sample)] }

func originOf(o input.Object) [3]string { return [3]string{o.File, o.GetKind(), o.GetName()} }

// Arrange returns copies of samples in the order in which to create them, with the namespaces
// that they need. If only is not empty, they are all put in that namespace.
func (in *Installation) Arrange(samples []input.Object, only string) []input.Object {
	samples = slices.Clone(samples)
	for i := range samples {
		samples[i].Unstructured = samples[i].DeepCopy()
		if only != "" {
			samples[i].SetNamespace(only)
		}
		in.place(samples[i], "default")
	}
	samples = slices.DeleteFunc(samples, func(o input.Object) bool {
		return in.find(o.GetKind(), o.GetNamespace(), o.GetName()) >= 0 && o.GetKind() == "Namespace"
	})
	slices.SortStableFunc(samples, func(a, b input.Object) int { return min(in.rank(a), 1) - min(in.rank(b), 1) })
	return append(missingNamespaces(slices.Concat(in.Objects, samples)), samples...)
}
