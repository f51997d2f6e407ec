package reports_test

import (
	"fmt"
	"log"

	"github.com/reconsim/reconsim/reports"
)

func ExampleRead() {
	report, err := reports.Read("testdata/v1")
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if !f.Expected {
			fmt.Println(f.Scenario, f.Check, f.Seed)
		}
	}
	// Output:
	// scale-up divergence 57
	// scale-up panic 90
}

func ExampleMerge() {
	leak := func(seed uint64, count int) []reports.Finding {
		return []reports.Finding{{Check: "divergence", Message: "a ConfigMap is left over", Seed: seed, Count: count}}
	}
	merged, err := reports.Merge(
		&reports.Report{Name: "delete", Seed: 51, Runs: 50, Findings: leak(64, 1)},
		&reports.Report{Name: "delete", Seed: 1, Runs: 50, Findings: leak(17, 2)},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(merged)
	// Output:
	// FAILED  delete: 1 finding in 100 runs from seed 1
	//
	//   divergence: a ConfigMap is left over
	//     In 3 of 100 runs, first with seed 17.
}
