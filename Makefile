GO ?= go
BIN ?= ./bin

.DEFAULT_GOAL := help
.PHONY: help build test vet lint race

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | sort | awk -F'|' '{printf "  %-18s %s\n", $$1, $$2}'

build: ## Build the command into ./bin
	$(GO) build -o $(BIN)/reconsim ./cmd/reconsim

test: ## Run the tests that need nothing but Go
	$(GO) test ./...

# The tags of the tests that need more than Go.
TAGS := conformance,exact,browser,release,kubebuilder,javascript,hunt

# This selects the tests that have a tag, in some folders, since "make test" runs the others.
tagged = -run '^($(shell grep -rlE --include='*_test.go' '^//go:build (.* )?$(1)' $(2) | xargs grep -ho '^func Test[A-Za-z0-9_]*' | cut -c6- | paste -sd'|' -))$$'

vet: ## Compile and vet all code, tests too
	$(GO) build ./...
	$(GO) vet -tags $(TAGS) ./...

LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(BIN)/lint/bin/golangci-lint

$(BIN)/lint/bin/golangci-lint:
	@command -v micromamba >/dev/null || { \
		echo "golangci-lint is missing. Install micromamba, or set GOLANGCI_LINT to your own golangci-lint $(LINT_VERSION)." >&2; exit 1; }
	micromamba create -y -q -p $(abspath $(BIN))/lint --override-channels -c conda-forge golangci-lint=$(LINT_VERSION)

lint: $(filter $(BIN)/%,$(GOLANGCI_LINT)) ## Run golangci-lint on all code, tests too
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...

race: ## Run the simulator's tests under the race detector
	$(GO) test -race -timeout 30m ./sim/...

include mk/*.mk
