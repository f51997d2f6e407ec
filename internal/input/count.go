package input

import (
	"bytes"
	"fmt"
	"math"
)

// A parsed value takes about 200 bytes however short its text is, so the values of a text are limited to
// MaxValues and one more for each BytesPerValue of its bytes. What kubectl prints is sparser than that.
// One object may hold MaxValues, which is more than fit into the 1.5 MiB that a cluster stores of it.
const (
	MaxValues     = 250_000
	BytesPerValue = 8
	// MaxValueSize is the most bytes of one value in an object. A cluster takes no larger request.
	MaxValueSize = 3 << 20
)

var (
	errTooDense = fmt.Errorf("the number of values is %w of %d and one more for each %d bytes; shorten the list or the map here, or split the file",
		ErrLimit, MaxValues, BytesPerValue)
	errTooLong = fmt.Errorf("the value here is %w of %d MiB, which is more than a cluster takes; shorten it", ErrLimit, MaxValueSize>>20)
	errTooMany = fmt.Errorf("the number of values in one object is %w of %d; shorten the list or the map here", ErrLimit, MaxValues)
)

// CheckValues refuses YAML or JSON, which begins at start, that has too many values for its length or in one object.
func CheckValues(start Place, text []byte) error { return checkValues(start, text, MaxValues) }

// CheckDensity is [CheckValues] for a text that does not consist of objects.
func CheckDensity(start Place, text []byte) error { return checkValues(start, text, math.MaxInt) }

func checkValues(start Place, text []byte, inObject int) error {
	if len(text) <= MaxValues {
		return nil
	}
	c, before := counter{text: text}, 0
	for limit := MaxValues + len(text)/BytesPerValue; c.at < len(text); {
		switch {
		case c.values-before > inObject:
			return start.after(text[:c.at]).Wrap(errTooMany)
		case c.values > limit:
			return start.after(text[:c.at]).Wrap(errTooDense)
		case marksObject(text[c.at:]):
			before = c.values
		}
		from := c.at
		if c.token(); c.at-from > MaxValueSize && text[from] != '#' && inObject == MaxValues {
			return start.after(text[:from]).Wrap(errTooLong)
		}
	}
	return nil
}

// marksObject reports whether a text starts with a key that each object, or each audit event, has once.
// What lies between two of them stands for one object, in whatever kind of list they are.
func marksObject(text []byte) bool {
	if text[0] == '"' || text[0] == '\'' {
		text = text[1:]
	}
	return bytes.HasPrefix(text, []byte("metadata")) || bytes.HasPrefix(text, []byte("objectRef"))
}

// A counter estimates the values in a text without building them, which the YAML library cannot do.
// It knows only enough syntax to pass over comments and over what is inside a scalar.
type counter struct {
	text     []byte
	at, line int // offsets of the next byte and of its line
	brackets int // how many are open
	scalar   int // the column of the last scalar
	parent   int // the column of the last key or dash
	values   int
}

func (c *counter) token() {
	switch b := c.text[c.at]; {
	case b == '\n':
		c.at++
		c.line = c.at
	case b == ' ' || b == '\t' || b == '\r' || b == ',':
		c.at++
	case b == '#':
		c.skipTo("\n")
	case b == '[' || b == '{':
		c.at, c.brackets, c.values = c.at+1, c.brackets+1, c.values+1
	case b == ']' || b == '}':
		c.at, c.brackets = c.at+1, max(c.brackets-1, 0)
	case b == ':' && (c.brackets > 0 || c.isMark()):
		c.at, c.parent = c.at+1, c.scalar
	case (b == '-' || b == '?') && c.isMark():
		c.at, c.parent, c.values = c.at+1, c.at-c.line, c.values+1
	case c.at == c.line && bytes.HasPrefix(c.text[c.at:], []byte("---")):
		c.at, c.brackets, c.parent, c.values = c.at+len("---"), 0, 0, c.values+1
	case b == '&' || b == '!' || b == '*':
		c.values++
		c.skipTo(" \t\n,]}")
	case b == '"' || b == '\'':
		c.quoted(b)
	default:
		c.unquoted()
	}
}

// isMark reports whether the next byte is followed by blank space, and so is punctuation.
func (c *counter) isMark() bool { return c.at+1 == len(c.text) || c.text[c.at+1] <= ' ' }

// skipTo passes one byte, and then all before one of the stops.
func (c *counter) skipTo(stops string) {
	if n := bytes.IndexAny(c.text[c.at+1:], stops); n >= 0 {
		c.at += 1 + n
	} else {
		c.at = len(c.text)
	}
}

func (c *counter) quoted(quote byte) {
	c.scalar, c.values = c.at-c.line, c.values+1
	for c.at++; c.at < len(c.text) && c.text[c.at] != quote; c.at++ {
		if quote == '"' && c.text[c.at] == '\\' {
			c.at++
		}
	}
	c.at++
}

func (c *counter) unquoted() {
	c.scalar, c.values = c.at-c.line, c.values+1
	if c.brackets > 0 {
		c.skipTo(",[]{}:\n")
		return
	}
	for c.skipTo(":\n"); c.at < len(c.text) && c.text[c.at] == ':'; c.skipTo(":\n") {
		if c.isMark() {
			return // it was a key
		}
	}
	for c.at < len(c.text) && c.continues(c.text[c.at+1:]) {
		c.skipTo("\n")
	}
}

// continues reports whether the line that starts a text belongs to the scalar before it.
func (c *counter) continues(text []byte) bool {
	rest := bytes.TrimLeft(text, " ")
	return len(rest) == 0 || rest[0] == '\n' || len(text)-len(rest) > c.parent
}
