package project

import (
	"regexp"
	"slices"
	"strings"
)

var settingName = regexp.MustCompile(`[\w.-]*\w`)

// Mends reports whether these manifests may start an operator that failed with others. They have the
// ConfigMap that had to be made up, or else a flag or a variable that the others lack and the operator's complaint names.
func (in *Installation) Mends(failed *Installation, complaint string) bool {
	// A place without the CRDs is only a part of an installation.
	if in.Unconfigured || len(in.CRDs) == 0 && len(failed.CRDs) > 0 {
		return false
	}
	named := settingName.FindAllString(complaint, -1)
	return failed.Unconfigured && len(in.CRDs) > 0 || slices.ContainsFunc(in.settings(), func(name string) bool {
		return slices.Contains(named, name) && !slices.Contains(failed.settings(), name)
	})
}

// settings returns the names of main's flags and variables.
func (in *Installation) settings() (names []string) {
	container := in.Pod.Spec.Containers[0]
	for _, word := range container.Command {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	for _, v := range container.Env {
		names = append(names, v.Name)
	}
	return names
}
