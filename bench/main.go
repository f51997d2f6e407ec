//go:build unix

// Bench measures the simulator beside a real control plane, and prints the
// table of docs/performance.md. Run it by "make bench", which builds what it needs.
//
// Every figure is a ratio of two measurements that are made in one run of this
// program. What is measured runs in a child process, so that it starts from
// nothing and its memory is its own.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

var (
	only      = flag.String("only", "", "make only these `measures`, with commas between them")
	reconsim  = flag.String("reconsim", "bin/reconsim", "the reconsim `program`")
	bugTests  = flag.String("bugs", "bin/reconcilers.test", "the test `program` of ./reconcilers, with the tag hunt")
	release   = flag.String("release", "", "the `commit` of the last release")
	profileTo = flag.String("profile", "bin/bench.prof", "the `file` that gets the yardstick's CPU profile")
)

// A measure gives some rows of the table.
type measure struct {
	name string
	rows func() ([]row, error)
}

var measures = []measure{
	{"rate", measureRate},
	{"share", measureShare},
	{"serve", measureServe},
	{"bugs", measureBugs},
	{"hunted", measureHunted},
	{"hunt", measureHunt},
	{"operators", measureOperators},
	{"suite", measureSuite},
	{"scale", measureScale},
	{"each", measureEach},
	{"memory", measureMemory},
	{"leak", measureLeak},
	{"jobs", measureJobs},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && children[os.Args[1]] != nil {
		children[os.Args[1]]()
		return
	}
	flag.Parse()
	if err := printTable(); err != nil {
		log.Fatal(err)
	}
}

// printTable goes on after a measure that fails. A missed target is no error:
// these are benchmarks, not tests.
func printTable() error {
	chosen, err := choose(*only)
	if err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s/%s, %s.\n\n", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Print(header)
	for _, m := range chosen {
		rows, failure := m.rows()
		for _, r := range rows {
			fmt.Println(r)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failure))
		}
	}
	return err
}

func choose(list string) ([]measure, error) {
	if list == "" {
		return measures, nil
	}
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	var chosen []measure
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no measure %q: choose from %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, measures[i])
	}
	return chosen, nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return "An unknown processor"
}
