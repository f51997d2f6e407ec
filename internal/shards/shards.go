// Package shards divides a campaign's seeds, finds the reports of the shares on disk, and merges them.
package shards

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/reports"
)

const reportFile = "report.json"

// Merge joins the reports at paths, has finish complete the result, and writes it
// into out unless that is "". A path is a report, its folder, or a folder of such folders.
func Merge(paths []string, out string, finish ...func(*reports.Report) error) (*reports.Report, error) {
	var files []string
	for _, path := range paths {
		files = append(files, find(path, out)...)
	}
	if !slices.ContainsFunc(files, func(file string) bool { return same(file, out) || same(filepath.Dir(file), out) }) {
		if err := reportdir.Prepare(out); err != nil {
			return nil, err
		}
	}
	var parts []*reports.Report
	var sources strings.Builder
	for _, file := range files {
		part, err := reports.Read(file)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
		fmt.Fprintf(&sources, "\n  %s: %s", file, describe(part))
	}
	merged, err := reports.Merge(parts...)
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, &sources)
	}
	for _, f := range finish {
		if err := f(merged); err != nil {
			return nil, err
		}
	}
	if out == "" {
		return merged, nil
	}
	return merged, merged.WriteDir(out)
}

// find leaves out the result of an earlier merge, be it in out or in path itself. Where it finds
// nothing it returns path, so that reading that says what is wrong.
func find(path, out string) []string {
	entries, _ := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		folder := filepath.Join(path, entry.Name())
		if exists(filepath.Join(folder, reportFile)) && (!same(folder, out) || holdsShard(folder)) {
			files = append(files, filepath.Join(folder, reportFile))
		}
	}
	if len(files) == 0 || holdsShard(path) {
		return []string{path}
	}
	return files
}

func holdsShard(folder string) bool {
	r, err := reports.Read(filepath.Join(folder, reportFile))
	return err == nil && shardOf(r) != nil
}

// shardOf returns nil for the report of a whole campaign.
func shardOf(r *reports.Report) *reports.Shard {
	for _, part := range append([]*reports.Report{r}, r.Scenarios...) {
		if part.Shard != nil {
			return part.Shard
		}
	}
	return nil
}

func describe(r *reports.Report) string {
	if shard := shardOf(r); shard != nil {
		return "shard " + shard.String()
	}
	return "not a shard"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
