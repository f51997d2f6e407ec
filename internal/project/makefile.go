package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/reconsim/reconsim/internal/input"
)

var (
	deployRecipe = regexp.MustCompile(`(?m)^deploy:.*\n((?:\t.*\n?)+)`)
	plainBuild   = regexp.MustCompile(`\s(?:build|kustomize|-k) ([\w./-]+)(?:\s|$)`)
	// plainApply matches only a whole command, so none that a condition of the shell guards.
	plainApply = regexp.MustCompile(`(?m)^\t@?(?:kubectl|\$[({]KUBECTL[)}]) apply (?:--[\w=-]+ )*-f ([\w./-]+)$`)
)

// deployCommands returns those of the Makefile's target deploy, each on one line.
func deployCommands(root string) string {
	text, _ := input.ReadFile(filepath.Join(root, "Makefile")) // A project need not have one.
	return deployRecipe.FindString(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(string(text)))
}

// builtByMake returns the kustomizations that `make deploy` builds.
func builtByMake(root string) (places []string) {
	for _, command := range plainBuild.FindAllStringSubmatch(deployCommands(root), -1) {
		if place := filepath.Join(root, command[1]); holds(place, konfig.RecognizedKustomizationFileNames()...) {
			places = append(places, place)
		}
	}
	return places
}

// appliedBeside returns the roles and bindings that `make deploy` applies from files, beside the objects of a place.
// Kustomize moves all that it builds into one namespace, so a binding in kube-system is often applied by itself.
func appliedBeside(root, place string, objects []input.Object) (more []input.Object) {
	recipe := deployCommands(root)
	if !slices.Contains(strings.Fields(recipe), filepath.ToSlash(Relative(root, place))) {
		return nil
	}
	for _, command := range plainApply.FindAllStringSubmatch(recipe, -1) {
		found, _ := input.Objects(filepath.Join(root, command[1])) // Another target may have to generate it.
		more = append(more, slices.DeleteFunc(found, func(o input.Object) bool {
			return o.GroupVersionKind().Group != rbacv1.GroupName || slices.ContainsFunc(objects, func(other input.Object) bool { return identity(other) == identity(o) })
		})...)
	}
	return more
}
