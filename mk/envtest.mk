# The first build compiles every package again, and shares that with exact mode.
.PHONY: test-envtest
test-envtest: ## Run a project's envtest suites through reconsim envtest
	$(GO) test -tags exact -count 1 -timeout 40m ./internal/suites
