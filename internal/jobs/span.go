package jobs

// A span is consecutive seeds of one campaign.
type span struct {
	Campaign int
	Seed     uint64
	Runs     int
	// retried is set if a worker died on the span before its first seeded run.
	retried bool
}

func (s span) end() uint64 { return s.Seed + uint64(s.Runs) }

// part returns the i-th, from 0, of n parts whose lengths differ by at most 1.
func (s span) part(i, n int) span {
	length, longer := s.Runs/n, s.Runs%n
	s.Seed += uint64(i*length + min(i, longer))
	if s.Runs = length; i < longer {
		s.Runs++
	}
	return s
}

// cut returns the first runs of the span, and the rest.
func (s span) cut(runs int) (head, rest span) {
	head = s
	head.Runs = min(runs, s.Runs)
	return head, span{Campaign: s.Campaign, Seed: head.end(), Runs: s.Runs - head.Runs}
}

// around returns the seeds before and after one of the span's.
func (s span) around(seed uint64) (before, after span) {
	before, rest := s.cut(int(seed - s.Seed))
	_, after = rest.cut(1)
	return before, after
}
