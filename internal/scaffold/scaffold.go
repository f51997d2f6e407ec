package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// home is the folder, below the project's, for everything but the Go test.
const home = "test/reconsim"

// A Plan is what init would add to a project.
type Plan struct {
	Root  string
	Files []File
	// Notes say what a person should look at.
	Notes []string
	// Commands are those to run next, in Root.
	Commands []string
}

// A File is one to be written. Its path has slashes and is relative to the project.
type File struct {
	Path    string
	Content []byte
}

// New plans the test of the kubebuilder project that dir is in. It writes nothing.
func New(dir string) (*Plan, error) {
	p, err := readProject(dir)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Root: p.root}
	c, err := plan.readCluster(p)
	if err != nil {
		return nil, err
	}
	if err := plan.addTest(p, c); err != nil {
		return nil, err
	}
	return plan, plan.addScenario(p, c)
}

// Write creates the planned files, and returns the paths of those that it
// wrote and of those that it left alone because they exist.
func (p *Plan) Write() (written, kept []string, err error) {
	for _, file := range p.Files {
		switch err := create(filepath.Join(p.Root, file.Path), file.Content); {
		case err == nil:
			written = append(written, file.Path)
		case errors.Is(err, fs.ErrExist):
			kept = append(kept, file.Path)
		default:
			return written, kept, err
		}
	}
	return written, kept, nil
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("cannot make the folder for %s: %s", path, err.Error())
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // or the next init would keep half a file
	}
	return nil
}

func (p *Plan) add(path string, content []byte) { p.Files = append(p.Files, File{path, content}) }

func (p *Plan) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.Notes = append(p.Notes, strings.ReplaceAll(text, p.Root+string(filepath.Separator), ""))
}
