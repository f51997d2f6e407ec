package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/reconsim/reconsim/internal/input"
)

// manifestPlaces are where repositories keep what installs them, the likeliest first.
var manifestPlaces = []string{
	"config/default", "config/overlays/default", "manifests/overlays/standalone", "manifests/base",
	"dist/install.yaml", "install.yaml", "bundle.yaml", "deploy/*.yaml",
	"dist/chart", "chart", "helm", "charts/*", "helm/*", "helm-chart/*", "deploy/chart*/*", "deploy/helm*/*", "deploy/chart",
	"deployment*/helm*/*", "deployment*/chart*/*", "install/helm*/*", "install/chart*/*", "deploy*/*/Chart.yaml", "install/*/Chart.yaml",
	"kustomize/default", "*/kustomize/default", "*/kustomize/overlays/*", "kustomize/overlays/*", "kustomize/base", "*/kustomize/base", "kustomize", "*/kustomize",
	"deploy*/base", "k8s/base", "kubernetes/base", "config/base", "deploy*/*/kustomization.yaml", "manifests/*/kustomization.yaml",
	madeByMake, "deploy", "k8s", "manifests", "kubernetes", "deployment",
}

// lastPlaces often hold only parts of an installation, such as a Deployment without its roles and its ConfigMaps.
var lastPlaces = []string{"config/manager", "config"}

// madeByMake stands for what the Makefile's target deploy builds.
const madeByMake = "make deploy"

// FindManifests returns the first place whose objects install an operator, and those objects.
// If there is none, it returns the project's CRDs alone, from no place.
// What kept a likelier place from being read is among the notes. It passes over the places that were tried.
func FindManifests(ctx context.Context, root string, tried ...string) (place string, objects []input.Object, notes []string, err error) {
	var failures []error
	for pattern, place := range placesIn(root) {
		if slices.Contains(tried, place) {
			continue
		}
		tried = append(tried, place)
		objects, err := Render(ctx, place)
		if err == nil && hasWorkload(place, objects) && complete(pattern, objects) && (pattern != "" || installs(root, objects)) {
			for _, failure := range failures {
				first, _, _ := strings.Cut(failure.Error(), "\n") // The rest is advice, which this place has made needless.
				notes = append(notes, first)
			}
			return place, objects, notes, nil
		}
		if err != nil && pattern != "" && (holds(place, chartFile) || pattern == manifestPlaces[0]) {
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return "", nil, nil, errors.Join(append(failures, errors.New("No other manifests were found; name some with --manifests"))...)
	}
	return "", FindCRDs(root), nil, nil
}

// mostUnusualPlaces bounds the search in a repository that has hundreds of charts.
const mostUnusualPlaces = 20

// placesIn yields places with the patterns that they match, the likeliest first. An unusual place has no pattern.
func placesIn(root string) iter.Seq2[string, string] {
	return func(yield func(pattern, place string) bool) {
		for _, pattern := range slices.Concat(manifestPlaces, []string{""}, lastPlaces) {
			var places []string
			switch pattern {
			case madeByMake:
				places = builtByMake(root)
			case "":
				places = slices.DeleteFunc(unusualPlaces(repositoryOf(root)), func(place string) bool {
					return slices.Contains(lastPlaces, filepath.ToSlash(Relative(root, place)))
				})
			default:
				places = glob(root, pattern)
			}
			for _, place := range places {
				if isRecipe(place) {
					place = filepath.Dir(place)
				}
				if !yield(pattern, place) {
					return
				}
			}
		}
	}
}

var (
	workloadKind = regexp.MustCompile(`(?m)^kind: *(Deployment|StatefulSet|DaemonSet)\b`)
	modestFolder = regexp.MustCompile(`^(docs?|hack)/`)
)

// unusualPlaces returns a repository's charts and kustomizations, and then its other folders with a workload.
// None is for tests or examples, and those with a name such as controller come first, and then the nearest to the top.
func unusualPlaces(top string) []string {
	var recipes, folders []string
	for _, file := range nearestFiles(top) {
		name, folder := filepath.ToSlash(Relative(top, file)), filepath.Dir(file)
		if isRecipe(file) && !asideFolder.MatchString(name) {
			recipes = append(recipes, folder)
		}
		// A small project often keeps its only manifests beside the page or the script that applies them.
		if asideFolder.MatchString(modestFolder.ReplaceAllString(name, "")) || slices.Contains(folders, folder) {
			continue
		}
		// The top holds all other folders, so there a file has to be whole.
		if folder == top {
			folder = file
		}
		if text, _ := input.ReadFile(file); workloadKind.Match(text) && filepath.Base(folder) != "templates" {
			folders = append(folders, folder)
		}
	}
	for _, places := range [][]string{recipes, folders} {
		slices.SortStableFunc(places, func(a, b string) int {
			return len(operatorName.FindAllString(filepath.Base(b), 1)) - len(operatorName.FindAllString(filepath.Base(a), 1))
		})
	}
	return slices.Concat(recipes[:min(len(recipes), mostUnusualPlaces)], folders[:min(len(folders), mostUnusualPlaces)])
}

// repositoryOf returns the top of the repository, if the project is just below that, and else the project's root.
func repositoryOf(root string) string {
	if above := filepath.Dir(root); !holds(root, ".git") && holds(above, ".git") {
		return above
	}
	return root
}

// installs reports whether objects from an unusual place are those of the project at root, and not of
// something that it deploys or needs: they grant a role, and a workload is named for the project's module.
func installs(root string, objects []input.Object) bool {
	text, _ := os.ReadFile(filepath.Join(root, "go.mod")) // The project has been listed as a module.
	name, _, _ := module.SplitPathVersion(strings.ToLower(modfile.ModulePath(text)))
	all, _ := (&Installation{Objects: objects}).candidates() // A workload that cannot be read is none.
	return slices.ContainsFunc(objects, isBinding) &&
		slices.ContainsFunc(all, func(c candidate) bool {
			return strings.Contains(c.workload.GetName()+" "+c.container.Image, path.Base(name))
		})
}

var patchName = regexp.MustCompile(`(?i)(^|[^a-z])patch(es)?[^a-z]`)

// hasWorkload passes over the files of a plain folder that a kustomization would merge into manifests.
func hasWorkload(place string, objects []input.Object) bool {
	return slices.ContainsFunc(objects, func(o input.Object) bool {
		return isWorkload(o) && !patchName.MatchString(Relative(place, o.File))
	})
}

// complete reports whether one of several files or kustomizations that a pattern may match is a whole installation.
func complete(pattern string, objects []input.Object) bool {
	if strings.HasSuffix(pattern, "*/kustomization.yaml") {
		return slices.ContainsFunc(objects, isBinding)
	}
	return !strings.HasSuffix(pattern, "*.yaml") || slices.ContainsFunc(objects, isCRD)
}

func isBinding(o input.Object) bool { return strings.HasSuffix(o.GetKind(), "RoleBinding") }

func glob(root, pattern string) (paths []string) {
	matches, _ := fs.Glob(os.DirFS(root), pattern) // The patterns are well formed.
	for _, match := range matches {
		paths = append(paths, filepath.Join(root, match))
	}
	return paths
}

func isWorkload(o input.Object) bool {
	return o.GroupVersionKind().Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, o.GetKind())
}

func isCRD(o input.Object) bool { return o.GetKind() == "CustomResourceDefinition" }

// FindCRDs returns the whole CRDs in any file of the project. Of those with one name, it
// takes the one that is not test data, and then the one nearest the root.
func FindCRDs(root string) []input.Object {
	var found []input.Object
	for _, file := range nearestFiles(root) {
		if text, _ := input.ReadFile(file); bytes.Contains(text, []byte("openAPIV3Schema")) {
			objects, _ := input.Objects(file) // A template cannot be read, and is of no use.
			found = append(found, slices.DeleteFunc(objects, func(o input.Object) bool { return definitionOf(o) == nil })...)
		}
	}
	return Distinct(found)
}

func nearestFiles(root string) []string {
	files := yamlFiles(root)
	slices.SortStableFunc(files, func(a, b string) int { return distance(root, a) - distance(root, b) })
	return files
}

// ofTests is the least distance of a file that belongs to a test.
const ofTests = 100

func distance(root, file string) int {
	relative := filepath.ToSlash(Relative(root, file))
	return strings.Count(relative, "/") + ofTests*(strings.Count(relative, "test")+strings.Count(relative, "e2e"))
}

func yamlFiles(root string) []string { return filesIn(root, ".yaml", ".yml") }

func filesIn(root string, extensions ...string) (files []string) {
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && len(path) > len(root)+1 && (entry.Name()[0] == '.' || entry.Name() == "vendor" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(path)):
			files = append(files, path)
		}
		return nil
	})
	return files
}
