package project

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/reconsim/reconsim/internal/input"
)

// chartNamespace is where a chart is installed, and plain manifests that name no namespace.
const chartNamespace = "operator-system"

// Render returns the objects of kustomizations, charts, and files and folders of YAML, in order.
// Of two objects with one name, the later counts.
func Render(ctx context.Context, paths ...string) (all []input.Object, err error) {
	for _, path := range paths {
		objects, err := render(ctx, path)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	slices.Reverse(all)
	all = Distinct(all)
	slices.Reverse(all)
	return all, nil
}

func render(ctx context.Context, path string) ([]input.Object, error) {
	if isRecipe(path) {
		path = filepath.Dir(path)
	}
	switch {
	case holds(path, konfig.RecognizedKustomizationFileNames()...):
		return kustomize(path)
	case holds(path, chartFile):
		return helm(ctx, path)
	}
	return input.Objects(path)
}

// isRecipe reports whether a file makes its folder a kustomization or a chart.
func isRecipe(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file)) || filepath.Base(file) == chartFile
}

func holds(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

func kustomize(folder string) ([]input.Object, error) {
	defer hush()()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		// It may quote several lines of YAML before it gives the reason.
		return nil, fmt.Errorf("kustomize cannot build %s: %s", folder, strings.Join(strings.Fields(err.Error()), " "))
	}
	text, err := resources.AsYaml()
	if err != nil {
		return nil, err
	}
	return rendered(folder, text)
}

// hush discards what kustomize says of a project's style, such as deprecated fields. It has no option for that.
func hush() (restore func()) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return func() {}
	}
	stderr, logs := os.Stderr, log.Writer()
	os.Stderr = null
	log.SetOutput(null)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logs)
		_ = null.Close()
	}
}

// rendered reads the output of a tool. Its objects have no line, since no file has them.
func rendered(source string, text []byte) ([]input.Object, error) {
	documents, err := input.Parse(input.Place{File: source + " (rendered)", Line: 1}, text)
	if err != nil {
		return nil, err
	}
	objects, err := input.ObjectsIn(source+" (rendered)", documents...)
	for i := range objects {
		objects[i].File, objects[i].Line = source, 0
	}
	return objects, err
}

func identity(o input.Object) string {
	return fmt.Sprint(o.GroupVersionKind().GroupKind(), "/", o.GetNamespace(), "/", o.GetName(), "/", o.GetGenerateName())
}

// Distinct keeps the first of the objects that have one name.
func Distinct(objects []input.Object) []input.Object {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(objects), func(o input.Object) bool {
		defer func() { seen[identity(o)] = true }()
		return seen[identity(o)]
	})
}
