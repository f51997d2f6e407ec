package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Read reads a report.json, given the file or its folder, with the replay files
// that are still beside it. It refuses a newer version than [Version].
func Read(path string) (*Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, jsonFile)
	}
	r := new(Report)
	if err := reportFormat.read(path, r); err != nil {
		return nil, err
	}
	for _, part := range append([]*Report{r}, r.Scenarios...) {
		if err := part.validate(); err != nil {
			return nil, fmt.Errorf("%s: the report is damaged: %w", path, err)
		}
	}
	if sum := Collect(r.campaigns()...).Runs; sum != r.Runs {
		return nil, fmt.Errorf("%s: the report is damaged: it has %d runs, and its scenarios have %d", path, r.Runs, sum)
	}
	if err := r.readReplays(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Report) validate() error {
	if r == nil {
		return errors.New("a scenario is null")
	}
	_, validDigest := parseDigest(r.Digest)
	switch {
	case !slices.Contains([]Verdict{Passed, Failed, Inconclusive}, r.Verdict):
		return fmt.Errorf("the verdict %q is none of %q, %q and %q", r.Verdict, Passed, Failed, Inconclusive)
	case r.Verdict == Failed && len(r.Findings) == 0:
		return errors.New("it failed, but has no findings")
	case r.Runs < 0:
		return fmt.Errorf("it has %d runs", r.Runs)
	case !validDigest:
		return fmt.Errorf("the digest %q is not %d hexadecimal digits", r.Digest, 2*digestBytes)
	case r.Shard != nil && (r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count):
		return fmt.Errorf("there is no shard %s", r.Shard)
	}
	return nil
}

// readReplays reads no file outside dir, whatever a report names.
func (r *Report) readReplays(dir string) error {
	read := map[string]*Replay{}
	for _, part := range append([]*Report{r}, r.Scenarios...) {
		for f := range part.All() {
			if !filepath.IsLocal(f.ReplayFile) {
				continue
			}
			path := filepath.Join(dir, f.ReplayFile)
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if read[path] == nil {
				replay, err := ReadReplay(path)
				if err != nil {
					return err
				}
				read[path] = replay
			}
			f.Replay, f.ReplayFile = read[path], path
		}
	}
	return nil
}
