package reports

import (
	"fmt"
	"path"
)

// A Source is a line of the user's code.
type Source struct {
	// File has forward slashes. It is relative to the root of its repository, or
	// for a dependency it starts with the module and its version.
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	// Code is the text of the line, if the file could be read.
	Code string `json:"code,omitempty"`
}

// String returns the file's name and the line, as in "controller.go:88". It returns "" for the zero value.
func (s Source) String() string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(s.File), s.Line)
}

func (s Source) place() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// A Cause says why a check failed.
type Cause struct {
	// Kind names the pattern, such as "dropped-error".
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Confirmed says what was changed in a run that then passed. It is empty for a
	// cause that the failing run shows by itself.
	Confirmed string `json:"confirmed,omitempty"`
	// Sources are the lines that Text names, the one to look at first.
	Sources []Source `json:"sources,omitempty"`
}

// A PassingRun is the run that differs least from a failing one, and passes.
type PassingRun struct {
	// Change says how it differs, as in "without the conflict".
	Change string `json:"change"`
	// From counts the lines of the failing story that come before the two runs part.
	From int `json:"from"`
	// Story tells it from the first move at which they part.
	Story []Line `json:"story"`
}

// explanation is the cause with its evidence, in whole sentences.
func (c *Cause) explanation() string {
	switch {
	case c == nil:
		return ""
	case c.Confirmed == "":
		return c.Text
	}
	return c.Text + " Confirmed: the run passes " + c.Confirmed + "."
}

func (c *Cause) sources() []Source {
	if c == nil {
		return nil
	}
	return c.Sources
}

func (p *PassingRun) heading() string {
	return "The nearest run that passes, " + p.Change + ", parts from this one here:"
}
