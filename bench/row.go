//go:build unix

package main

import (
	"fmt"
	"slices"
	"time"
)

const header = "| Measure | Measured | Ratio | Target | Met |\n|---|---|--:|---|---|\n"

// A row is one line of the table.
type row struct {
	what, measured string
	ratio          float64
	target         string
	met            bool
}

func atLeast(target, ratio float64, what, measured string) row {
	return row{what, measured, ratio, fmt.Sprint("≥ ", target), ratio >= target}
}

func atMost(target, ratio float64, what, measured string) row {
	return row{what, measured, ratio, fmt.Sprint("≤ ", target), ratio <= target}
}

func (r row) String() string {
	met := map[bool]string{true: "yes", false: "no"}[r.met]
	if r.target == "" {
		met = ""
	}
	return fmt.Sprintf("| %s | %s | %.3g | %s | %s |", r.what, r.measured, r.ratio, r.target, met)
}

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }

func took(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// medianOf calls sample for 0 to n-1.
func medianOf(n int, sample func(i int) (time.Duration, error)) (time.Duration, error) {
	samples := make([]time.Duration, n)
	for i := range samples {
		var err error
		if samples[i], err = sample(i); err != nil {
			return 0, err
		}
	}
	slices.Sort(samples)
	return samples[n/2], nil
}
