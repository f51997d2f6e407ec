# These build in exact mode, and share its build cache.
.PHONY: test-main example-main

test-main: ## Test reconsim hunt and run --main on a small operator outside the checkout
	$(GO) test -tags exact -count 1 -timeout 30m ./internal/launch

example-main: build ## Run JobSet's real main
	cd examples/jobset-main && $(abspath $(BIN))/reconsim run --main sigs.k8s.io/jobset completes.yaml --runs 10 --seed 1
