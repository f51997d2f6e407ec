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
	deployRecipe = regexp.MustCompile(`(?m)^deploy:.*\n(?:(?:#.*)?\n|\t.*\n?)+`)
	comment      = regexp.MustCompile(`(?m)(?:^|[ \t]@?)#.*`)
	plainBuild   = regexp.MustCompile(`\s@?(?:kustomize build|build|kustomize|-k) (?:--[\w=-]+ )*([\w./-]+)(?:[\s|;]|$)`)
	// plainVariable matches one that is set to a single word.
	plainVariable = regexp.MustCompile(`(?m)^(?:export )?(\w+) *[?:]?= *([\w./-]+)\s*(?:#.*)?$`)
	// plainApply matches only a whole command, so none that a condition of the shell guards.
	plainApply = regexp.MustCompile(`(?m)^\t@?(?:kubectl|\$[({]KUBECTL[)}]) apply (?:--[\w=-]+ )*-f ([\w./-]+) *$`)
)

// deployCommands returns those of the Makefile's target deploy, each on one line, with no comments or quotes.
// Variables in their paths have their first plain value.
func deployCommands(root string) string {
	text, _ := input.ReadFile(filepath.Join(root, "Makefile")) // A project need not have one.
	rules := deployRecipe.FindAllString(strings.NewReplacer("\\\n", " ", `"`, "").Replace(string(text)), -1)
	var values []string
	for _, set := range plainVariable.FindAllStringSubmatch(string(text), -1) {
		for _, use := range []string{"$(" + set[1] + ")", "${" + set[1] + "}"} {
			values = append(values, "/"+use, "/"+set[2], use+"/", set[2]+"/")
		}
	}
	return strings.NewReplacer(values...).Replace(comment.ReplaceAllString(strings.Join(rules, ""), ""))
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

// AppliedBeside returns the roles and bindings that `make deploy` applies from files, if it installs one of the places
// and their objects lack them. Kustomize moves all that it builds into one namespace, so a binding in kube-system is often applied by itself.
func AppliedBeside(root string, places []string, objects []input.Object) []input.Object {
	recipe := deployCommands(root)
	if !slices.ContainsFunc(strings.Fields(recipe), func(word string) bool { return slices.Contains(places, filepath.Join(root, word)) }) {
		return nil
	}
	var applied []input.Object
	for _, command := range plainApply.FindAllStringSubmatch(recipe, -1) {
		found, _ := input.Objects(filepath.Join(root, command[1])) // Another target may have to generate it.
		applied = append(applied, found...)
	}
	return slices.DeleteFunc(Distinct(applied), func(o input.Object) bool {
		return o.GroupVersionKind().Group != rbacv1.GroupName || slices.ContainsFunc(objects, func(other input.Object) bool { return identity(other) == identity(o) })
	})
}
