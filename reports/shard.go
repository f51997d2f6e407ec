package reports

import (
	"errors"
	"fmt"
	"strings"
)

// String returns the shard as --shard takes it.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// checkShards accepts all the shards of one campaign, or parts that are not
// shards and share no seed.
func checkShards(parts []*Report) error {
	seen := map[int]bool{}
	first := parts[0]
	for _, part := range parts {
		if (part.Shard == nil) != (first.Shard == nil) {
			return errors.New("some reports are shards and some are not: merge only reports made with --shard")
		}
		if part.Shard == nil {
			continue
		}
		if err := sameCampaign(first, part); err != nil {
			return err
		}
		if seen[part.Shard.Index] {
			return fmt.Errorf("shard %s is given twice: give each shard once", part.Shard)
		}
		seen[part.Shard.Index] = true
	}
	if first.Shard == nil {
		return checkDisjoint(parts)
	}
	return checkComplete(seen, first.Shard.Count)
}

func sameCampaign(a, b *Report) error {
	differ := func(what string, x, y any, fix string) error {
		return fmt.Errorf("shards %s and %s differ in %s, %v and %v: %s", a.Shard, b.Shard, what, x, y, fix)
	}
	switch {
	case a.Shard.Count != b.Shard.Count:
		return differ("the number of shards", a.Shard.Count, b.Shard.Count, "give all the same N in --shard I/N")
	case a.Shard.Seed != b.Shard.Seed:
		return differ("the campaign's seed", a.Shard.Seed, b.Shard.Seed, "give all the same --seed")
	case a.Shard.Runs != b.Shard.Runs:
		return differ("the campaign's runs", a.Shard.Runs, b.Shard.Runs, "give all the same --runs")
	case a.Shard.Source != b.Shard.Source && a.Shard.Source != "" && b.Shard.Source != "":
		return differ("the digest of their scenario", a.Shard.Source, b.Shard.Source, "it or a file that it reads was changed between them, so run them again")
	case a.Mode != b.Mode && a.Mode != "" && b.Mode != "":
		return differ("mode", a.Mode, b.Mode, "run all from the same build")
	}
	return nil
}

func checkComplete(seen map[int]bool, shards int) error {
	const named = 10
	var missing []string
	for i := 1; i <= shards && len(missing) < named; i++ {
		if !seen[i] {
			missing = append(missing, Shard{Index: i, Count: shards}.String())
		}
	}
	if more := shards - len(seen) - len(missing); more > 0 {
		missing = append(missing, fmt.Sprintf("%d more", more))
	}
	switch len(missing) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("shard %s is missing: run it, and merge its report with the others", missing[0])
	}
	return fmt.Errorf("shards %s are missing: run them, and merge their reports with the others", strings.Join(missing, ", "))
}

func checkDisjoint(parts []*Report) error {
	for i, a := range parts {
		for _, b := range parts[:i] {
			if seed := max(a.Seed, b.Seed); seed < min(a.Seed+uint64(a.Runs), b.Seed+uint64(b.Runs)) {
				return fmt.Errorf("seed %d is in two reports: give each report once", seed)
			}
		}
	}
	return nil
}
