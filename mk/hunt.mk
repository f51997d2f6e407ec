# HUNT_RUNS is the budget of each hunt; 0 stands for the default.
HUNT_RUNS ?= 0

.PHONY: hunt-habits hunt-bugs hunt-no-false-alarms

hunt-habits: ## Test which habits a hunt finds, and which it only asks about
	$(GO) test -tags hunt -run '^TestHunt$$' ./sim/internal/hunt -ginkgo.focus-file '(habits|questions|reductions|downtime|credentials)_test.go' -ginkgo.fail-on-empty

hunt-bugs: ## Hunt each of the 22 bugs from one sample, with no step or condition, and print what comes of it
	cd reconcilers && $(GO) test -tags hunt -timeout 0 -run '^TestBugsAreHunted$$' -hunt-runs $(HUNT_RUNS)

hunt-no-false-alarms: ## Hunt in every fix, correct habit and example, none of which may fail
	cd reconcilers && $(GO) test -tags hunt -timeout 0 -run '^TestCorrectControllersPassAHunt$$' -hunt-runs $(HUNT_RUNS)
