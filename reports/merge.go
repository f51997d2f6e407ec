package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// unmatched is the check of a warning that a selector matched nothing. It holds only if it does in every run.
const unmatched = "unmatched"

// Merge joins reports that cover different seeds of the same campaigns, and
// returns the report that one process would have made. Of equal failures it
// keeps that of the lowest seed, and adds up their counts.
//
// If the reports are shards, they must be all the shards of one campaign, each
// once. The arguments are left as they are.
func Merge(parts ...*Report) (*Report, error) {
	if len(parts) == 0 {
		return nil, errors.New("no reports to merge")
	}
	if err := checkScenarios(parts); err != nil {
		return nil, err
	}
	var merged []*Report
	for i, first := range parts[0].campaigns() {
		same := make([]*Report, len(parts))
		for j, part := range parts {
			same[j] = part.campaigns()[i]
		}
		if err := checkShards(same); err != nil {
			if len(parts[0].Scenarios) > 1 {
				err = fmt.Errorf("scenario %q: %w", first.Name, err)
			}
			return nil, err
		}
		merged = append(merged, mergeCampaign(same))
	}
	if len(parts[0].Scenarios) == 0 {
		return merged[0], nil
	}
	return Collect(merged...), nil
}

func checkScenarios(parts []*Report) error {
	want := parts[0].scenarioNames()
	for _, part := range parts[1:] {
		if got := part.scenarioNames(); !slices.Equal(got, want) {
			return fmt.Errorf("the reports cover different scenarios, %q and %q: give every shard the same paths", want, got)
		}
	}
	return nil
}

func (r *Report) scenarioNames() []string {
	var names []string
	for _, c := range r.campaigns() {
		names = append(names, c.Name)
	}
	return names
}

func mergeCampaign(parts []*Report) *Report {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b *Report) int { return cmp.Compare(a.Seed, b.Seed) })
	all := &Report{Version: Version, Name: parts[0].Name}
	for _, part := range parts {
		all.addCounts(part)
		all.Expect = union(all.Expect, part.Expect)
		all.Known = union(all.Known, part.Known)
		all.Findings = mergeFindings(all.Findings, part.Findings)
		all.Questions = mergeFindings(all.Questions, part.Questions)
		all.Warnings = mergeFindings(all.Warnings, part.Warnings)
		all.Unfinished = mergeFindings(all.Unfinished, part.Unfinished)
	}
	all.Warnings = slices.DeleteFunc(all.Warnings, func(w Finding) bool { return w.Check == unmatched && w.Count < all.Runs })
	all.Conclude()
	for _, part := range parts {
		if part.Verdict == Inconclusive {
			all.Verdict = worse(all.Verdict, Inconclusive)
		}
	}
	return all
}

// addCounts adds all of other but its verdict and findings.
func (r *Report) addCounts(other *Report) {
	if r.Seed == 0 || other.Seed != 0 && other.Seed < r.Seed {
		r.Seed = other.Seed
	}
	r.Runs += other.Runs
	r.Digest = sumDigests(r.Digest, other.Digest)
	r.Notes = union(r.Notes, other.Notes)
	r.Mode = cmp.Or(r.Mode, other.Mode)
	r.GoVersion = cmp.Or(r.GoVersion, other.GoVersion)
	r.Explored.merge(other.Explored)
}

func mergeFindings(all, more []Finding) []Finding {
	for _, f := range more {
		i := slices.IndexFunc(all, func(g Finding) bool { return g.identity() == f.identity() })
		if i < 0 {
			all = append(all, f)
			continue
		}
		total := all[i].Count + f.Count
		if f.Seed < all[i].Seed {
			all[i] = f
		}
		all[i].Count = total
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.Seed, b.Seed) })
	return all
}

func union[T comparable](all, more []T) []T {
	for _, s := range more {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}
