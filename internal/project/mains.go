package project

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Package is what go list says of one.
type Package struct {
	ImportPath, Name, Dir string
	GoFiles               []string
	// Likelihood is set by [Mains]. It is higher for a package that looks more like an operator.
	Likelihood int
}

var (
	operatorName = regexp.MustCompile(`(manager|operator|controller)s?$`)
	asideFolder  = regexp.MustCompile(`(^|/)(tests?|e2e|hack|tools?|examples?|samples?|docs?|scripts|bench\w*|dev|mocks?|fakes?|demos?)(/|$)`)
)

// Mains returns the main packages among those of the project at root, the likeliest operator first.
func Mains(root string, packages []Package) []Package {
	mains := slices.DeleteFunc(slices.Clone(packages), func(p Package) bool { return p.Name != "main" || len(p.GoFiles) == 0 })
	for i, p := range mains {
		mains[i].Likelihood = p.likelihood(filepath.ToSlash(Relative(root, p.Dir)))
	}
	slices.SortStableFunc(mains, func(a, b Package) int {
		return cmp.Or(b.Likelihood-a.Likelihood, len(a.Dir)-len(b.Dir))
	})
	return mains
}

func (p Package) likelihood(folder string) (score int) {
	if asideFolder.MatchString(folder) {
		score -= 10
	}
	if folder == "." || folder == "cmd" || operatorName.MatchString(folder[strings.LastIndex(folder, "/")+1:]) {
		score += 3
	}
	var source []byte
	for _, name := range p.GoFiles {
		data, _ := os.ReadFile(filepath.Join(p.Dir, name)) // The build reports one that cannot be read.
		source = append(source, data...)
	}
	manager := 2 // Other libraries have managers too.
	if bytes.Contains(source, []byte("controller-runtime")) {
		manager = 4
	}
	for sign, worth := range map[string]int{"NewManager(": manager, "manager.New(": manager, "nformerFactory": 3, `"k8s.io/`: 1} {
		if bytes.Contains(source, []byte(sign)) {
			score += worth
		}
	}
	return score
}

// Relative returns a path as seen from a folder, if it is in that folder.
func Relative(folder, path string) string {
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
