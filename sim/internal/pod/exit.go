package pod

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/host"
)

const (
	keptLines   = 6
	longestLine = 400
)

// lastLines is the end of a process's log.
type lastLines struct {
	mu    sync.Mutex
	lines []string
	// badFlag is the line that refuses a flag. A usage text follows it, and pushes it out.
	badFlag string
}

var (
	unknownFlag = regexp.MustCompile(`(?:flag provided but not defined|unknown (?:shorthand )?flag|for flag):? "?(-+[\w.-]*\w)`)
	someFlag    = regexp.MustCompile(`(?:^|[\s"'\x60])(--[a-z][\w.-]*\w)|[Rr]equired flag(?:\(s\)|s)? \\?"([\w.-]+)`)
	missingFile = regexp.MustCompile(`(?:open|stat) (/\S+): no such file`)
	// usageLine is one that lists a flag, as a program does after any error.
	usageLine = regexp.MustCompile(`^(-\w, )?--?[a-z][\w.-]*( [\w-]+)?(  |$)`)
	// stackLine is a function or its place, in the stack that a logger prints under an error.
	stackLine = regexp.MustCompile(`^\S+\.(go|s):\d+( \+0x\w+)?$|^[\w./%-]+\.(\(\*?\w+(\[\.\.\.\])?\)\.)?[\w-]+(\[\.\.\.\])?(\.[\w-]+)*$`)
	variable  = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
)

func (l *lastLines) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(line) > longestLine {
		line = strings.ToValidUTF8(line[:longestLine], "") + "…"
	}
	if l.badFlag == "" && strings.Contains(line, "flag") && unknownFlag.MatchString(line) {
		l.badFlag = line
	}
	if !usageLine.MatchString(line) && !stackLine.MatchString(line) {
		l.lines = append(l.lines[max(len(l.lines)-keptLines+1, 0):], line)
	}
}

// explain returns the lines that say why a process did not start, and what is likely to help.
func (l *lastLines) explain() (lines []string, advice string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.badFlag != "" {
		return []string{l.badFlag}, fmt.Sprintf("Main does not take %s as it is given. Set `args` in reconsim.yaml to replace the container's arguments.",
			unknownFlag.FindStringSubmatch(l.badFlag)[1])
	}
	for _, line := range slices.Backward(l.lines) {
		if found := missingFile.FindStringSubmatch(line); found != nil {
			return slices.Clone(l.lines), fmt.Sprintf("It may need %s, from its image or an init container. Supply that under `files` in reconsim.yaml, or set `args` without it.", found[1])
		}
		if missing := reference.MissingIn(line); len(missing) > 0 {
			return slices.Clone(l.lines), fmt.Sprintf("It may need %s %q. Name the manifests and a file with that object, each with --manifests.", missing[0].Kind, missing[0].Name)
		}
		if found := someFlag.FindStringSubmatch(line); found != nil && found[1] != "--help" {
			flag := "--" + strings.TrimPrefix(found[1]+found[2], "--")
			return slices.Clone(l.lines), fmt.Sprintf("It may need %s. Give arguments after --, as in `reconsim hunt -- %[1]s=VALUE`.", flag)
		}
		if name := variable.FindString(line); name != "" {
			return slices.Clone(l.lines), fmt.Sprintf("It may need the variable %s. Set it under `env` in reconsim.yaml.", name)
		}
	}
	return slices.Clone(l.lines), "Give it arguments after --, or set `args`, `env` or `files` in reconsim.yaml."
}

// Ended returns the error of a process that has ended by itself. If the program
// has not once been ready, the fault is in how it is set up.
func (c *container) Ended(how string) error {
	lines, advice := c.log.explain()
	if c.wasReady || c.process.NeedAll() {
		if len(lines) > 0 {
			how += ", after logging: " + lines[len(lines)-1]
		}
		return errors.New(how)
	}
	text := fmt.Sprintf("`%s` %s before it was ready", strings.Join(c.spec.Command, " "), how)
	if len(lines) == 0 {
		return &host.SetupError{Err: fmt.Errorf("%s, and logged nothing.\n%s", text, advice)}
	}
	return &host.SetupError{Err: fmt.Errorf("%s. Its last lines were:\n    %s\n%s", text, strings.Join(lines, "\n    "), advice)}
}
