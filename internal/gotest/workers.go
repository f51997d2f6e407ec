package gotest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Jobs returns the number of worker processes: the one configured, or for 0 that of RECONSIM_JOBS.
func Jobs(configured int) (int, error) {
	if configured < 0 {
		return 0, fmt.Errorf("Config.Jobs is %d; leave it 0 for this process alone", configured)
	}
	text := os.Getenv("RECONSIM_JOBS")
	if configured > 0 || text == "" {
		return configured, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("RECONSIM_JOBS is %q; set it to a whole number above 0", text)
	}
	return n, nil
}

// HasSomeSpecs reports whether this is one of several processes among which Ginkgo deals a suite's specs.
func HasSomeSpecs() bool {
	total := flag.Lookup("ginkgo.parallel.total")
	return total != nil && total.Value.String() != "1"
}

// StartFolder is the working folder from before any test has changed it.
var StartFolder, _ = os.Getwd()

// WorkerArguments returns those that start this program again as a worker, which runs
// only the named test or Ginkgo spec. The name may be empty, and so may that
// of the Go test which runs the specs. They are this process's own,
// and after them those that keep a worker from writing the files and reports of a test.
func WorkerArguments(test, suite string) []string {
	settings := []string{
		"test.paniconexit0=false", "test.timeout=0", "test.v=false", "test.failfast=false",
		"test.testlogfile=", "test.coverprofile=", "test.cpuprofile=", "test.memprofile=", "test.trace=",
		"ginkgo.parallel.process=1", "ginkgo.parallel.total=1", "ginkgo.parallel.host=", "ginkgo.json-report=", "ginkgo.junit-report=",
	}
	if order := flag.Lookup("ginkgo.seed"); order != nil {
		settings = append(settings, "ginkgo.seed="+order.Value.String())
	}
	arguments := slices.Clone(os.Args[1:])
	if goTestName.MatchString(test) {
		suite = test
	} else if test != "" {
		// Ginkgo runs what matches any focus, where Go takes the last of a flag.
		arguments, settings = without("ginkgo.focus", arguments), append(settings, "ginkgo.focus="+regexp.QuoteMeta(test))
	}
	if suite != "" {
		settings = append(settings, "test.run="+runPattern(suite))
	}
	for _, setting := range settings {
		if name, _, _ := strings.Cut(setting, "="); flag.Lookup(name) != nil {
			arguments = append(arguments, "-"+setting)
		}
	}
	return arguments
}

// without removes a flag that takes a value from arguments.
func without(name string, arguments []string) (kept []string) {
	for i := 0; i < len(arguments); i++ {
		given, _, joined := strings.Cut(arguments[i], "=")
		if given != "-"+name && given != "--"+name {
			kept = append(kept, arguments[i])
		} else if !joined {
			i++
		}
	}
	return kept
}
