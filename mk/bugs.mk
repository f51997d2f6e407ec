# STARTS is the number of starting seeds that each bug must be found from, and
# CORRECT_RUNS the number of runs that each correct controller must pass.
STARTS ?= 1
CORRECT_RUNS ?= 100

.PHONY: bugs no-false-alarms bugs-full

bugs: ## Find each of the 22 bugs unaided, and print the table
	cd reconcilers && $(GO) test -timeout 0 -run '^TestBugsAreFound$$' -table -starts $(STARTS)

no-false-alarms: ## Run every fix, correct habit and example, none of which may fail
	cd reconcilers && $(GO) test -timeout 0 -run '^Test(Fixes|Habits|Examples)Pass$$' -runs $(CORRECT_RUNS)

bugs-full: ## Both of the above, from 10 starting seeds and for 2,000 runs
	$(MAKE) -j2 --output-sync bugs no-false-alarms STARTS=10 CORRECT_RUNS=2000
