package patch

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Patch changes one file.
type Patch struct {
	// Files are paths below the root of the source. The first that exists is meant.
	Files []string
	Edits []Edit
	// Imports are specs such as `name "path"`, which the edits or the appendix need.
	Imports  []string
	Appendix string
}

// An Edit replaces a text that must occur exactly so many times.
type Edit struct {
	Old, New string
	Times    int
}

// A Misfit is the error for source that a patch was not written for.
type Misfit string

func (m Misfit) Error() string { return string(m) }

// Runtime is the name by which any patched file knows the runtime of exact mode.
const Runtime = "reconsimruntime"

// In returns a patch of the file.
func In(file string, edits ...Edit) Patch { return Patch{Files: []string{file}, Edits: edits} }

// Appending returns the patch with declarations for the end of the file.
func (p Patch) Appending(text string) Patch {
	p.Appendix = text
	return p
}

// Replace replaces a text that occurs once.
func Replace(old, text string) Edit { return Edit{Old: old, New: text, Times: 1} }

// After puts code after a text that occurs once.
func After(anchor, code string) Edit { return Replace(anchor, anchor+" "+code) }

// Before puts code before a text that occurs once.
func Before(anchor, code string) Edit { return Replace(anchor, code+" "+anchor) }

// Hook puts code after the anchor, which runs only if a function of the signature
// was set under the name with package hook. The code knows that function as h.
func Hook(anchor, name, signature, code string) Edit {
	return After(anchor, fmt.Sprintf("if h, ok := %s.ReconsimHook(%q).(%s); ok { %s };", Runtime, name, signature, code))
}

// Apply returns the patched text of each file, by its path below root.
// Several patches may change one file.
func Apply(root string, patches []Patch) (map[string]string, error) {
	sources := map[string]string{}
	for _, p := range patches {
		file, source, err := p.read(root)
		if err != nil {
			return nil, err
		}
		if patched, ok := sources[file]; ok {
			source = patched
		}
		if sources[file], err = p.apply(source); err != nil {
			return nil, Misfit(file + " " + err.Error())
		}
	}
	return sources, nil
}

func (p Patch) read(root string) (file, source string, err error) {
	for _, file = range p.Files {
		data, err := os.ReadFile(filepath.Join(root, file))
		if !errors.Is(err, fs.ErrNotExist) {
			return file, strings.ReplaceAll(string(data), "\r\n", "\n"), err
		}
	}
	return "", "", Misfit("it has no " + file)
}

func (p Patch) apply(source string) (string, error) {
	const runtimeSpec = Runtime + ` "runtime"`
	for _, e := range p.Edits {
		if n := strings.Count(source, e.Old); n != e.Times {
			return "", fmt.Errorf("has %q %d times, not %d", e.Old, n, e.Times)
		}
		source = strings.ReplaceAll(source, e.Old, e.New)
	}
	source += p.Appendix
	imports := p.Imports
	if strings.Contains(source, Runtime+".") && !strings.Contains(source, runtimeSpec) {
		imports = append([]string{runtimeSpec}, imports...)
	}
	return Import(source, imports...)
}

// Import adds import specs to a file, on the line of its package clause.
func Import(source string, specs ...string) (string, error) {
	if len(specs) == 0 {
		return source, nil
	}
	f, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly)
	if err != nil {
		return "", err
	}
	end := f.Name.End() - f.FileStart
	return source[:end] + "; import (" + strings.Join(specs, "; ") + ")" + source[end:], nil
}
