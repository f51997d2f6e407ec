package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const (
	controllerRuntime = "sigs.k8s.io/controller-runtime"
	clientGo          = "k8s.io/client-go"
	apimachinery      = "k8s.io/apimachinery"
)

// A release is a minor version of Kubernetes' libraries, with the controller-runtime and the Go that it needs.
type release struct{ kubernetes, controllerRuntime, language string }

var supported = []release{
	{"v0.34", "v0.22", "1.25.0"},
	{"v0.35", "v0.23", "1.25.0"},
	{"v0.36", "v0.24", "1.26.0"},
	{"v0.37", "v0.25", "1.26.0"},
}

// align makes the simulator's module ask for the project's own versions of Kubernetes'
// libraries, which compile only in matching sets. It returns the version of Go that they need.
func align(simulator *modfile.File, project map[string]Module) (language string, err error) {
	kubernetes, manager := cmp.Or(project[clientGo], project[apimachinery]).release(), project[controllerRuntime].release()
	if kubernetes == "" {
		return "", errors.New("this module does not use k8s.io/client-go; run this in your operator's repository, beside its go.mod")
	}
	i := slices.IndexFunc(supported, func(r release) bool { return r.kubernetes == semver.MajorMinor(kubernetes) })
	first, last := supported[0], supported[len(supported)-1]
	switch {
	case manager != "" && !slices.ContainsFunc(supported, func(r release) bool { return r.controllerRuntime == semver.MajorMinor(manager) }):
		return "", unsupported(controllerRuntime, manager, first.controllerRuntime, last.controllerRuntime)
	case i < 0:
		return "", unsupported(clientGo, kubernetes, first.kubernetes, last.kubernetes)
	}
	own := ""
	for _, r := range simulator.Require {
		if r.Mod.Path == clientGo {
			own = r.Mod.Version
		}
	}
	other := semver.MajorMinor(own) != supported[i].kubernetes
	for _, r := range slices.Clone(simulator.Require) {
		switch {
		case r.Mod.Path == controllerRuntime && (manager != "" || other):
			err = errors.Join(err, simulator.AddRequire(r.Mod.Path, cmp.Or(manager, supported[i].controllerRuntime+".0")))
		case strings.HasPrefix(r.Mod.Path, "k8s.io/") && r.Mod.Version == own && other:
			err = errors.Join(err, simulator.AddRequire(r.Mod.Path, supported[i].kubernetes+".0"))
		}
	}
	return supported[i].language, err
}

func unsupported(module, version, first, last string) error {
	fix := "install a later reconsim"
	if semver.Compare(version, first) < 0 {
		fix = fmt.Sprintf("to try it, run `go get %s@%s && go mod tidy` in a copy of the project", module, first)
	}
	return fmt.Errorf("this project uses %s %s, and this reconsim supports %s to %s; %s", strings.TrimPrefix(module, "sigs.k8s.io/"), version, first, last, fix)
}

// release is the version that a module stands for. Projects that import k8s.io/kubernetes
// require its parts at v0.0.0, and replace them by a release.
func (m Module) release() string {
	if m.Replace != nil && m.Replace.Path == m.Path {
		return m.Replace.Version
	}
	return m.Version
}
