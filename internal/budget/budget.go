// Package budget holds the runs and the seeds of a campaign that names none, and the time of a hunt, for the library and the command alike.
package budget

import "math/rand/v2"

const (
	// Runs is the default of a campaign, and HuntRuns that of a hunt.
	Runs, HuntRuns = 100, 2000
	// SeedLimit keeps seeds exact in every JSON parser, and FreshSeeds short enough to type.
	SeedLimit  = 1 << 53
	FreshSeeds = 1_000_000_000
)

// FreshSeed picks a first seed.
func FreshSeed() uint64 { return 1 + rand.Uint64N(FreshSeeds) }
