package shards

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/reconsim/reconsim/reports"
)

// A Flag names one of Count equal shares of every campaign's seeds. The zero value
// is all of them.
type Flag struct {
	Index int // from 1 to Count
	Count int
}

// Set parses "I/N". Shard 0 is another name for shard N, so that a system which
// counts from 0, as an Indexed Job does, needs no arithmetic.
func (s *Flag) Set(text string) error {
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
	*s = Flag{Index: index, Count: count}
	return nil
}

func (s *Flag) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Flag) Type() string { return "I/N" }

// Of returns the shard's part of some consecutive seeds. The lengths of the parts differ by at most 1.
func (s *Flag) Of(first uint64, runs int) (uint64, int) {
	if s.Count == 0 {
		return first, runs
	}
	before, length, longer := s.Index-1, runs/s.Count, runs%s.Count
	first += uint64(before*length + min(before, longer))
	if before < longer {
		length++
	}
	return first, length
}

// Register adds --shard to a command's flags.
func (s *Flag) Register(flags *pflag.FlagSet) {
	flags.Var(s, "shard", "run share `I/N` of the seeds, from 1/N to N/N")
}

// Mark returns what a report says of the shard of a campaign, or nil if the flag was not given.
func (s *Flag) Mark(seed uint64, runs int) *reports.Shard {
	if s.Count == 0 {
		return nil
	}
	return &reports.Shard{Index: s.Index, Count: s.Count, Seed: seed, Runs: runs}
}
