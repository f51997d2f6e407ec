package project

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/input"
)

func TestASampleJoinsTheOneThatItNamesInAnotherFolder(t *testing.T) {
	const folder = "{apiVersion: memos.example.com/v1, kind: Folder, metadata: {name: drawer, namespace: there}}"
	const memo = "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: note, namespace: here}, spec: %s}\n---\n" +
		"{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: here}}"
	for _, c := range []struct{ name, file, spec, want string }{
		{"found apart", "b/memo.yaml", "{folder: drawer, text: here}", "[there there there]"},
		{"written together", "a/memo.yaml", "{folder: drawer}", "[there here here]"},
		{"with its namespace", "b/memo.yaml", "{folder: drawer, namespace: there}", "[there here here]"},
		{"in a namespace that is named", "b/memo.yaml", "{folder: drawer, to: [{targetNamespaces: [here]}]}", "[there here here]"},
		{"unrelated", "b/memo.yaml", "{folder: shelf}", "[there here here]"},
	} {
		root := tree(t, map[string]string{"a/folder.yaml": folder, c.file: fmt.Sprintf(memo, c.spec)})
		var namespaces []string
		for _, o := range must(Install(FindCRDs(memos), Program{})).Join(must(input.Objects(root))) {
			namespaces = append(namespaces, o.GetNamespace())
		}
		want(t, c.name, namespaces, c.want)
	}
}

func TestANamespaceComesBeforeTheSamplesInIt(t *testing.T) {
	samples := []input.Object{newObject("v1", "Secret", "team", "b"), newObject("v1", "Pod", "team", "c"), newObject("v1", "Secret", "team", "a"), newObject("v1", "Namespace", "", "team")}
	want(t, "order", names(new(Installation).Arrange(samples, "")), "[Namespace/team Secret/b Pod/c Secret/a]")
}

func TestASampleBringsWhatItNames(t *testing.T) {
	in := must(Install(FindCRDs(memos), Program{}))
	object := func(apiVersion, kind, name, text string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: team}, spec: {text: %s}}", apiVersion, kind, name, text)
	}
	root := tree(t, map[string]string{
		"examples/memo.yaml":   object("memos.example.com/v1", "Memo", "note", "drawer"),
		"examples/folder.yaml": object("memos.example.com/v1", "Folder", "drawer", "key"),
		"examples/key.yaml":    object("v1", "Secret", "key", "none"),
		"examples/other.yaml":  object("v1", "Secret", "other", "none"),
	})
	samples := in.FindSamples(root)
	memo := samples[slices.IndexFunc(samples, func(s Sample) bool { return s.Object().GetName() == "note" })]
	want(t, "sample", names(in.Arrange(memo, "")), "[Namespace/team Secret/key Folder/drawer Memo/note]")
}

// looseMemos installs Memos whose specs take any fields.
func looseMemos() *Installation {
	crd := FindCRDs(memos)[1]
	versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	_ = unstructured.SetNestedField(versions.([]any)[0].(map[string]any), true, "schema", "openAPIV3Schema", "properties", "spec", "x-kubernetes-preserve-unknown-fields")
	return must(Install([]input.Object{crd}, Program{}))
}

func TestASampleBringsAWorkloadOnlyIfItNamesThatAsOne(t *testing.T) {
	for field, brought := range map[string]string{"statefulSetName": "[StatefulSet/db Memo/note]", "text": "[Memo/note]"} {
		samples := looseMemos().FindSamples(tree(t, map[string]string{
			"examples/memo.yaml": "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: note}, spec: {" + field + ": db}}",
			"examples/db.yaml":   "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}}",
		}))
		want(t, field, names(samples[0]), brought)
	}
}

func TestASampleWithAnUnknownFieldLosesItAndComesLater(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s, labels: {a: b}}, spec: {text: milk%s}}"
	in := must(Install(FindCRDs(memos), Program{}))
	var got []any
	for _, s := range in.FindSamples(tree(t, map[string]string{"examples/a.yaml": fmt.Sprintf(memo, "stale", ", colour: red"), "examples/later.yaml": fmt.Sprintf(memo, "whole", "")})) {
		if o := s.Object(); o.File != "" {
			got = append(got, o.GetName(), in.Pruned(o), in.Misfit(o))
		}
	}
	want(t, "samples", got, "[whole [] <nil> stale [spec.colour] <nil>]")
}

func TestASampleWhoseSecretIsNotGivenComesLater(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a, secretName: %s}}"
	root := tree(t, map[string]string{
		"examples/a.yaml":      fmt.Sprintf(memo, "lacking", "other"),
		"examples/longer.yaml": fmt.Sprintf(memo, "whole", "login") + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: login}}",
	})
	want(t, "the first sample", names(looseMemos().FindSamples(root)[0]), "[Secret/login Memo/whole]")
}

func TestOnlyASampleWithNoValueIsAPlaceholder(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: %s}"
	for spec, first := range map[string]string{"{copies: 2}": "plain", "{pinned: true}": "plain", "null": "full", "{tags: [], about: {}}": "full"} {
		root := tree(t, map[string]string{"examples/a.yaml": fmt.Sprintf(memo, "plain", spec), "examples/longer.yaml": fmt.Sprintf(memo, "full", "{text: a}")})
		want(t, "the first sample beside "+spec, looseMemos().FindSamples(root)[0].Object().GetName(), first)
	}
}

func TestASampleThatNeedsAnotherOperatorComesLast(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a, about: [{apiVersion: %s, kind: Deployment}]}}"
	root := tree(t, map[string]string{
		"examples/a.yaml":           fmt.Sprintf(memo, "foreign", "cloud.example.com/v1"),
		"examples/longer/name.yaml": fmt.Sprintf(memo, "native", "apps/v1"),
	})
	samples := must(Install(FindCRDs(memos), Program{})).FindSamples(root)
	first := samples[slices.IndexFunc(samples, func(s Sample) bool { return s.Object().GetKind() == "Memo" })]
	want(t, "the first sample", first.Object().GetName(), "native")
}

func TestSamplesThatWereFoundApartComeToNameOneObject(t *testing.T) {
	in := must(Install(FindCRDs(memos), Program{}))
	object := func(kind, name, text string) input.Object {
		o := newObject("memos.example.com/v1", kind, "", name)
		o.Object["spec"] = map[string]any{"text": text}
		return o
	}
	memo := object("Memo", "note", "shelf")
	want(t, "joined", names(in.Join([]input.Object{object("Folder", "drawer", "a"), object("Folder", "shelf", "b"), memo})), "[Folder/drawer Memo/note]")
	want(t, "the memo", memo.Object["spec"], "map[text:drawer]")
}

func TestAMadeUpReferenceNamesTheSampleOfItsKind(t *testing.T) {
	memo, folder := newObject("memos.example.com/v1", "Memo", "", "note"), newObject("memos.example.com/v1", "Folder", "", "drawer")
	memo.Object["spec"] = map[string]any{"folderRef": map[string]any{"name": "example", "key": "example"}, "folderName": "example", "folder": "own", "text": "example"}
	must(Install(FindCRDs(memos), Program{})).Join([]input.Object{memo, folder})
	want(t, "the memo", memo.Object["spec"], "map[folder:own folderName:drawer folderRef:map[key:example name:drawer] text:example]")
}

func TestAKindWithNoSampleFileGetsOneFromTheGuides(t *testing.T) {
	const memo = "apiVersion: memos.example.com/v1\nkind: Memo\nmetadata: {name: %s}\nspec: {text: %s}\n"
	block := func(text string) string { return "```yaml\n" + text + "```\n" }
	listed := block("{apiVersion: v1, kind: Secret, metadata: {name: milk}}\n---\n" + fmt.Sprintf(memo, "listed", "milk"))
	files := map[string]string{
		"README.md": "Install it:\n```sh\nkubectl apply: -f: x\n```\n" + block(fmt.Sprintf(memo, "unfilled", "<your text>")) +
			block(fmt.Sprintf(memo, "unnamed", "<registry.example.com/image:tag>")) +
			"1. Apply this:\n   " + strings.ReplaceAll(listed, "\n", "\n   "),
		"docs/more.md": strings.ReplaceAll(block(fmt.Sprintf(memo, "more", "tea")), "\n", "\r\n"),
	}
	found := func() (all []string) {
		in := must(Install(must(Render(t.Context(), memos+"/config/crd/memos.yaml")), Program{}))
		for _, s := range in.FindSamples(tree(t, files)) {
			all = append(all, fmt.Sprint(names(s), s.Object().Line))
		}
		return all
	}
	want(t, "from the guides", found(), "[[Secret/milk Memo/listed] 21 [Memo/more] 2 [Memo/memo-sample] 0]")
	files["config/samples/memo.yaml"] = "apiVersion: memos.example.com/v1\nkind: Memo\nmetadata: {name: empty}\nspec:\n"
	want(t, "with a placeholder", found(), "[[Secret/milk Memo/listed] 21 [Memo/more] 2 [Memo/empty] 1 [Memo/memo-sample] 0]")
	delete(files, "config/samples/memo.yaml")
	files["hack/memo.yaml"] = fmt.Sprintf(memo, "filed", "bread")
	want(t, "with a file", found(), "[[Memo/filed] 1 [Memo/memo-sample] 0]")
}

func TestANamedFolderSaysWhichSamplesItPassesOver(t *testing.T) {
	root := tree(t, map[string]string{
		"good.yaml":     "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
		"indented.yaml": "apiVersion: v1\n\tkind: Secret",
		"misspelt.yaml": "{apiVersion: v1, kind: Secrte, metadata: {name: b}}",
	})
	objects, reasons, err := new(Installation).ReadSamples(root)
	want(t, "samples", fmt.Sprint(names(objects), err, len(reasons)), "[Secret/a] <nil> 2")
	want(t, "the reason", strings.Contains(reasons[1].Error(), "misspelt.yaml:1: the cluster has no Secrte"), "true")
}

func TestSamplesWithOneGeneratedNameStayApart(t *testing.T) {
	secret := "---\n{apiVersion: v1, kind: Secret, metadata: {generateName: a-}}\n"
	objects, _, err := new(Installation).ReadSamples(tree(t, map[string]string{"two.yaml": secret + secret}))
	want(t, "samples", fmt.Sprint(names(objects), err), "[Secret/a-sample Secret/a-sample2] <nil>")
}

func TestAnOperatorOfBuiltInKindsHasSamplesToo(t *testing.T) {
	root := tree(t, map[string]string{
		"config/samples/a.yaml":      "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"config/samples/secret.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: b}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: c}}",
	})
	found := new(Installation).BuiltInSamples(root, func(r schema.GroupResource) bool { return r.Resource == "secrets" })
	want(t, "samples", names(slices.Concat(found...)), "[Namespace/b Secret/c]")
}

func TestASampleIsFoundOutsideTheUsualPlaces(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a}}"
	root := tree(t, map[string]string{
		"manifests/full.yaml": fmt.Sprintf(memo, "full"), "manifests/minimal-memo.yaml": fmt.Sprintf(memo, "minimal"), "testdata/a.yaml": fmt.Sprintf(memo, "odd"),
	})
	var found []input.Object
	for _, s := range must(Install(FindCRDs(memos), Program{})).FindSamples(root) {
		found = append(found, s.Object())
	}
	want(t, "samples", names(found), "[Folder/folder-sample Memo/minimal Memo/full Memo/memo-sample]")
}

func TestNoSampleIsMadeUpForAnotherOperator(t *testing.T) {
	crds := FindCRDs(memos)
	in := must(Install(crds[1:], Program{}))
	foreign := input.Object{Unstructured: crds[0].DeepCopy()}
	foreign.SetName("folders.other.example")
	must(0, unstructured.SetNestedField(foreign.Object, "other.example", "spec", "group"))
	must(0, errors.Join(in.AddMissingCRD(foreign, false), in.AddMissingCRD(crds[0], false)))
	var groups []string
	for _, s := range in.FindSamples(t.TempDir()) {
		groups = append(groups, in.Resource(s).String())
	}
	want(t, "samples", groups, "[memos.memos.example.com folders.memos.example.com]")
}

func TestTheValuesThatASampleIsCompletedWithAreKnown(t *testing.T) {
	root := tree(t, map[string]string{"config/samples/a.yaml": "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: placeholder}}"})
	in := must(Install(FindCRDs(memos)[1:], Program{}))
	want(t, "fields", in.Guessed(in.FindSamples(root)[0].Object()), "[spec.text]")
}
