//go:build unix

package main

const (
	shortCampaign = 2_000
	longCampaign  = 20_000
	memoryLimit   = 300e6
)

func measureMemory() ([]row, error) {
	spent, err := campaign{Workload: brief, Runs: longCampaign, Checkpoint: shortCampaign}.measure()
	if err != nil {
		return nil, err
	}
	return []row{flatness("Memory, from 2,000 to 20,000 runs in one process", spent.CheckpointMemory, spent.Memory)}, nil
}

// measureLeak uses an operator that leaks a goroutine, and with it its whole manager, at every start.
func measureLeak() ([]row, error) {
	short, err := runScenario(brief, "leaky", shortCampaign, 2)
	if err != nil {
		return nil, err
	}
	long, err := runScenario(brief, "leaky", longCampaign, 2)
	if err != nil {
		return nil, err
	}
	return []row{flatness("The same under `reconsim run`, for an operator that leaks", short.Memory, long.Memory)}, nil
}

func flatness(what string, early, late int64) row {
	r := atMost(1.5, ratio(late, early), what, megabytes(early)+" to "+megabytes(late))
	r.target += ", under " + megabytes(memoryLimit)
	r.met = r.met && late < memoryLimit
	return r
}
