package recording

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/reconsim/reconsim/internal/input"
)

// errCutOff reports a last record that the recorder did not finish.
var errCutOff = errors.New("the last record is cut off")

// A visitor takes one record as JSON, which is only valid during the call.
type visitor func(place input.Place, record []byte) error

// eachRecord calls visit for every record of a stream.
func eachRecord(file string, r io.Reader, visit visitor) error {
	s := &stream{reader: bufio.NewReaderSize(r, 1<<16), place: input.Place{File: file, Line: 1}}
	first, err := s.skipFiller()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return s.place.Wrap(err)
	case first == '/':
		return s.place.Errorf("expected a record; start a comment with #, not //")
	case first == '{' || first == '[':
		return s.eachJSON(visit)
	}
	return s.eachYAML(visit)
}

// A stream is text that knows which line it is on.
type stream struct {
	reader *bufio.Reader
	place  input.Place
	record []byte // reused
}

// take returns the record, and does not hold on to a long one.
func (s *stream) take() []byte {
	record := s.record
	if len(record) >= input.LongList {
		s.record = nil
	}
	return record
}

// skipFiller passes blank space, comment lines, byte order marks and the given punctuation, and peeks at what follows.
func (s *stream) skipFiller(punctuation ...byte) (byte, error) {
	for inComment := false; ; {
		r, _, err := s.reader.ReadRune()
		switch {
		case err != nil:
			return 0, err
		case r == '\n':
			s.place.Line++
			inComment = false
		case r == '#' || inComment:
			inComment = true
		case r != ' ' && r != '\t' && r != '\r' && r != '\uFEFF' && !bytes.ContainsRune(punctuation, r):
			return byte(min(r, 0xff)), s.reader.UnreadRune()
		}
	}
}

// eachJSON reads objects that follow one another, or stand in arrays, however they are spread over lines.
func (s *stream) eachJSON(visit visitor) error {
	for {
		first, err := s.skipFiller('[', ',', ']')
		if errors.Is(err, io.EOF) {
			return nil
		}
		start := s.place
		if err == nil && first != '{' {
			err = s.trailer()
		} else if err == nil {
			err = s.readObject()
		}
		if err != nil {
			return start.Wrap(err)
		}
		if err := visit(start, s.take()); err != nil {
			return err
		}
	}
}

// trailer judges text that is no record. At the very end it is what a terminal leaves, such as ^C.
func (s *stream) trailer() error {
	const longest = 1 << 10
	if rest, _ := s.reader.Peek(longest); len(rest) < longest && !bytes.ContainsRune(rest, '{') {
		return errCutOff
	}
	return errors.New("expected a JSON object; remove what is not part of the recording")
}

func (s *stream) readObject() error {
	s.record = s.record[:0]
	for nesting := (braces{}); ; {
		if _, err := s.reader.Peek(1); err != nil {
			return s.unfinished(err)
		}
		chunk, _ := s.reader.Peek(s.reader.Buffered())
		n, done := nesting.scan(chunk)
		s.record = append(s.record, chunk[:n]...)
		s.place.Line += bytes.Count(chunk[:n], []byte{'\n'})
		_, _ = s.reader.Discard(n) // already buffered
		switch {
		case nesting.depth > input.MaxDepth:
			return input.ErrTooDeep
		case len(s.record) > input.MaxSize:
			return errRecordTooLarge
		case done:
			return nil
		}
	}
}

// unfinished tells a cut at the end of the file from a broken record that has swallowed those after it.
func (s *stream) unfinished(err error) error {
	switch {
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case bytes.Contains(s.record, []byte("\n{")):
		return errors.New("the record never ends, yet others follow it; remove or mend it")
	}
	return errCutOff
}

// braces finds where a JSON value ends, without checking that it is valid.
type braces struct {
	depth             int
	inString, escaped bool
}

// scan returns how much of the chunk belongs to the value. It stops early where the value nests too deeply.
func (b *braces) scan(chunk []byte) (n int, done bool) {
	for i, c := range chunk {
		switch {
		case b.escaped:
			b.escaped = false
		case b.inString:
			b.escaped, b.inString = c == '\\', c != '"'
		case c == '"':
			b.inString = true
		case c == '{' || c == '[':
			if b.depth++; b.depth > input.MaxDepth {
				return i + 1, false
			}
		case c == '}' || c == ']':
			if b.depth--; b.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(chunk), false
}
