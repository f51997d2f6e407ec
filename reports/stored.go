package reports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/reconsim/reconsim/internal/input"
)

// A format is a kind of versioned JSON file.
type format struct {
	name    string
	version int
	// mark is a top-level key that tells the format from others.
	mark string
	// strict refuses unknown keys, where ignoring one would change the meaning.
	strict bool
}

var (
	reportFormat = format{name: "report", version: Version, mark: "verdict"}
	replayFormat = format{name: "replay file", version: ReplayVersion, mark: "departures", strict: true}
)

// read checks the version first: a newer file may differ in any other way.
func (f format) read(path string, into any) error {
	data, err := readText(path)
	if err != nil {
		return err
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return f.explain(path, data, err)
	}
	var version int
	switch err := json.Unmarshal(keys["version"], &version); {
	case err == nil && version > f.version:
		return fmt.Errorf("%s: the %s has version %d, and this reconsim reads up to version %d: upgrade reconsim", path, f.name, version, f.version)
	case keys[f.mark] == nil:
		return fmt.Errorf("%s: not a reconsim %s: it has no %q", path, f.name, f.mark)
	case err != nil || version < 1:
		return fmt.Errorf(`%s: "version" must be a whole number with no quotes or decimal point, such as %d`, path, f.version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if f.strict {
		decoder.DisallowUnknownFields()
	}
	return f.explain(path, data, decoder.Decode(into))
}

// maxStored is far above the manifests' limit: a report holds every move of every finding.
const maxStored = 512 << 20

func readText(path string) ([]byte, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxStored+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case len(data) > maxStored:
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", path, maxStored>>20)
	}
	data = input.Normalize(data)
	start := input.Place{File: path, Line: 1, Column: 1}
	return data, cmp.Or(input.CheckUTF8(start, data), input.CheckDensity(start, data))
}

// explain gives a decoding error its place in the file.
func (f format) explain(path string, data []byte, err error) error {
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &syntax):
		return fmt.Errorf("%s:%s: %w: the %s is cut off or damaged, so restore it or write it again", path, place(data, syntax.Offset), err, f.name)
	case errors.As(err, &mistyped) && mistyped.Field == "":
		return fmt.Errorf("%s: not a reconsim %s: it holds a JSON %s", path, f.name, mistyped.Value)
	case errors.As(err, &mistyped):
		return fmt.Errorf("%s:%s: %q must be of type %s, not a JSON %s", path, place(data, mistyped.Offset), mistyped.Field, mistyped.Type, mistyped.Value)
	}
	return input.Place{File: path}.Errorf("%w: the %s is damaged, or from a newer reconsim, so restore it or write it again", err, f.name)
}

// place returns the line and column of the last byte that was read.
func place(data []byte, read int64) string {
	before := data[:max(0, min(int(read), len(data))-1)]
	return fmt.Sprintf("%d:%d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// orEmpty keeps a list from being stored as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
