# controller-runtime's own client specs, written for a real API server, against `reconsim serve`.
GO ?= go
BIN ?= $(CURDIR)/bin
CLIENT_SPECS := sigs.k8s.io/controller-runtime/pkg/client

.PHONY: client-specs

client-specs: ## Run controller-runtime v0.25.3's pkg/client specs against reconsim serve
	$(GO) build -o $(abspath $(BIN))/reconsim ./cmd/reconsim
	$(GO) -C tools/clientspecs test -c -vet=off -o $(abspath $(BIN))/client-specs $(CLIENT_SPECS)
	@folder=$$(mktemp -d) && export KUBECONFIG=$$folder/kubeconfig USE_EXISTING_CLUSTER=true || exit 1; \
	$(abspath $(BIN))/reconsim serve --builtins none --kubeconfig "$$KUBECONFIG" & server=$$!; \
	trap 'kill $$server; wait $$server; rm -rf "$$folder"' EXIT; \
	until test -f "$$KUBECONFIG"; do kill -0 $$server || exit 1; sleep 0.1; done; \
	cd "$$($(GO) -C tools/clientspecs list -f '{{.Dir}}' $(CLIENT_SPECS))" && \
	$(abspath $(BIN))/client-specs -test.run '^TestClient$$' -ginkgo.no-color -ginkgo.fail-on-empty
