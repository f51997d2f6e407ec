package input

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/plain"
)

// A Place is a position in a file. Line and Column count from 1; 0 means unknown.
type Place struct {
	File         string
	Line, Column int
}

// At returns the place of a node.
func At(file string, n *yaml.Node) Place {
	return Place{File: file, Line: n.Line, Column: n.Column}
}

// String returns file:line:column, as editors and terminals link it.
func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Wrap returns err with the place in front, and cut short if it quotes much of the file.
func (p Place) Wrap(err error) error {
	return plain.Error(fmt.Errorf("%s: %w", p, err))
}

// Errorf is [fmt.Errorf] with the place in front.
func (p Place) Errorf(format string, args ...any) error {
	return p.Wrap(fmt.Errorf(format, args...))
}

// after returns the place that follows text, which starts at p.
func (p Place) after(text []byte) Place {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		p.Line += bytes.Count(text, []byte{'\n'})
		p.Column, text = 1, text[last+1:]
	}
	if p.Column > 0 {
		p.Column += utf8.RuneCount(text)
	}
	return p
}
