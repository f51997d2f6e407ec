# ONLY names some of the measures, such as ONLY=rate,share.
ONLY ?=

.PHONY: bench

bench: control-plane ## Measure the simulator beside envtest, and print the table of docs/performance.md
	$(GO) build -o $(BIN)/ ./cmd/reconsim ./bench
	$(GO) test -c -tags hunt -o $(BIN)/reconcilers.test ./reconcilers
	$(BIN)/bench -only "$(ONLY)" -reconsim $(BIN)/reconsim -bugs $(BIN)/reconcilers.test -profile $(BIN)/bench.prof -release $(RELEASED)
