# Exact mode compiles every package again, so its first build is slow. Vet has seen the same code in standard mode.
EXACT_SEEDS ?= 100

.PHONY: exact test-exact test-exact-runtime

exact: ## Build the command in exact mode, as bin/reconsim-exact
	$(GO) build -o $(BIN)/ ./cmd/reconsim
	exports="$$($(BIN)/reconsim test --print-env)" && eval "$$exports" && go build -o $(BIN)/reconsim-exact ./cmd/reconsim

test-exact-runtime: ## Test the seeded runtime on this Go and on Go 1.27, with -race and -cover
	$(GO) test -tags exact -count 1 $(call tagged,exact,internal/exact) ./internal/exact

test-exact: exact test-exact-runtime ## Test exact mode; EXACT_SEEDS sets how many seeds must repeat
	$(GO) test -tags exact -count 1 -timeout 30m $(call tagged,exact,sim/internal/hazards) ./sim/internal/hazards -seeds 20
	$(BIN)/reconsim test -tags exact -vet=off -count 1 -timeout 30m ./sim/internal/hazards -seeds $(EXACT_SEEDS)
