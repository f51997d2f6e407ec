// Package reportdir readies the folder that a report will be written into.
package reportdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// renderings are the files of a report. report.json goes last, since it is how the others are known for ours.
var renderings = []string{"junit.xml", "report.md", "report.html", "report.sarif", "annotations.txt", "report.json"}

// Prepare is called before any input is read. It makes the folder and proves that it can be written, so that
// no campaign is made in vain, and removes an earlier report, so that bad input cannot leave a pass behind.
// Replay files stay, since one may be the input. It does nothing if dir is "".
func Prepare(dir string) error {
	if dir == "" {
		return nil
	}
	err := probe(dir)
	if err == nil {
		err = removeReport(dir)
	}
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		return fmt.Errorf("the report folder %s cannot be written: %w; name another", dir, pathError.Err)
	}
	return err
}

func probe(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // CI reads it as another user
		return err
	}
	file, err := os.CreateTemp(dir, ".tmp-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func removeReport(dir string) error {
	if !holdsReport(dir) {
		return nil
	}
	for _, name := range renderings {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// holdsReport keeps another tool's files of the same names from being removed.
func holdsReport(dir string) bool {
	file, err := os.Open(filepath.Join(dir, "report.json"))
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1<<16))
	return bytes.Contains(head, []byte(`"verdict":`)) && bytes.Contains(head, []byte(`"digest":`))
}
