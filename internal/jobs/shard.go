package jobs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count equal shares of every campaign's seeds. The zero value
// is all of them. A *Shard is the value of a flag.
type Shard struct {
	Index int // from 1 to Count
	Count int
}

// Set parses "I/N". Shard 0 is another name for shard N, so that a system which
// counts from 0, as an Indexed Job does, needs no arithmetic.
func (s *Shard) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(left))
	count, countErr := strconv.Atoi(strings.TrimSpace(right))
	switch {
	case indexErr != nil || countErr != nil:
		return errors.New("give I/N, such as 2/3 for the second of three shards")
	case count < 1:
		return errors.New("N in I/N must be at least 1")
	case index < 0 || index > count:
		return fmt.Errorf("I in I/N must be from 1 to %d", count)
	case index == 0:
		index = count
	}
	*s = Shard{Index: index, Count: count}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Shard) Type() string { return "I/N" }

func (s *Shard) of(whole span) span {
	if s.Count == 0 {
		return whole
	}
	return whole.part(s.Index-1, s.Count)
}
