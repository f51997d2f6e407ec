package jobs

// Each batch repeats the undisturbed runs and shrinks its own findings, so long
// batches are cheaper. But memory is measured only between batches, and a
// worker's death costs the batch that it was in.
const (
	firstBatch    = 50
	shortestBatch = 10
	longestBatch  = 1000
	// leakBudget is how much a worker may grow after its first batch.
	leakBudget = 24 << 20
)

// A sizer chooses one worker's batches so that it stays within leakBudget.
type sizer struct {
	runs int
	// warm is the worker's memory after its first batch, which filled its caches.
	warm, now int64
}

func newSizer() *sizer { return &sizer{runs: firstBatch} }

func (s *sizer) next() int { return s.runs }

func (s *sizer) spent() bool { return s.now-s.warm > leakBudget*3/4 }

// observe takes the worker's live memory before and after a batch.
func (s *sizer) observe(runs int, before, after int64) {
	floor := int64(shortestBatch)
	if s.warm == 0 {
		// The growth so far may be caches alone: it only bounds the leak.
		s.warm, floor = after, firstBatch
	}
	s.now = after
	perRun := max(1, (after-before)/int64(runs))
	s.runs = int(min(longestBatch, max(floor, (leakBudget-(s.now-s.warm))/perRun)))
}
