package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

var errRecordTooLarge = fmt.Errorf("one record is %w", input.ErrTooLarge)

// jsonRecord matches the start of one that is not indented, as it would be within YAML.
var jsonRecord = regexp.MustCompile(`(?m)^(\S.*?)?\{\s*"(type|kind|apiVersion)":`)

// eachYAML reads documents one at a time. YAML has no closing brace, so a last
// document counts as cut off if it is broken and follows others.
func (s *stream) eachYAML(visit visitor) error {
	for count := 0; ; count++ {
		start := s.place
		last, err := s.readDocument()
		if err != nil {
			return start.Wrap(err)
		}
		text := s.take()
		err = visitYAML(start, text, visit)
		if last && count > 0 && isMalformed(err) {
			return start.Wrap(errCutOff)
		}
		if count == 0 && isMalformed(err) && jsonRecord.Match(text) {
			return start.Errorf("expected a JSON object; remove what is not part of the recording, such as warnings and the prefixes of lines")
		}
		if last || err != nil {
			return err
		}
	}
}

// readDocument reads up to the next "---" line.
func (s *stream) readDocument() (last bool, err error) {
	s.record = s.record[:0]
	for lineStart := true; ; {
		if lineStart && len(s.record) > 0 && s.atSeparator() {
			return false, nil
		}
		line, err := s.reader.ReadSlice('\n')
		if s.record = append(s.record, line...); len(s.record) > input.MaxSize {
			return false, errRecordTooLarge
		}
		switch lineStart = err == nil; {
		case lineStart:
			s.place.Line++
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return true, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return false, err
		}
	}
}

func (s *stream) atSeparator() bool {
	head, _ := s.reader.Peek(len("---\n"))
	return string(bytes.TrimRight(head, " \r\n")) == "---"
}

func visitYAML(start input.Place, text []byte, visit visitor) error {
	text = input.Normalize(text)
	if err := input.CheckUTF8(start, text); err != nil {
		return malformed{err}
	}
	var visited error
	long := len(text) >= input.LongList
	err := input.EachOfLong(start, text, func(document *yaml.Node) error {
		visited = visitNode(start.File, document, nil, long, visit)
		return visited
	})
	if err != nil && visited == nil {
		return malformed{err}
	}
	return err
}

// visitNode makes a record of each item of a long List. list is the one that n is in, or nil.
func visitNode(file string, n, list *yaml.Node, long bool, visit visitor) error {
	n, err := input.Item(file, n)
	if err != nil {
		return malformed{err}
	}
	if items := input.ListItems(n); items != nil && long {
		n, list = items, n
	}
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			if err := visitNode(file, item, list, long, visit); err != nil {
				return err
			}
		}
		return nil
	}
	value, err := input.Value(file, n)
	if err != nil {
		return malformed{err}
	}
	if fields, ok := value.(map[string]any); ok && list != nil {
		inheritKind(fields, input.Text(list, "apiVersion"), input.Text(list, "kind"))
	}
	place := input.Place{File: file, Line: n.Line}
	record, err := json.Marshal(value)
	if err != nil {
		return place.Wrap(err)
	}
	return visit(place, record)
}

// malformed marks the error of a record that could be the start of a good one.
type malformed struct{ error }

func (m malformed) Unwrap() error { return m.error }

func isMalformed(err error) bool {
	return errors.As(err, new(malformed)) && !errors.Is(err, input.ErrLimit)
}
