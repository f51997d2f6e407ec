.PHONY: test-init

test-init: control-plane ## Prove reconsim init on projects that kubebuilder scaffolds
	$(GO) -C tools/kubebuilder build -o "$(abspath $(BIN))/" tool
	$(GO) build -o $(BIN)/ ./cmd/reconsim
	PATH="$(abspath $(BIN)):$$PATH" KUBEBUILDER_ASSETS="$(or $(KUBEBUILDER_ASSETS),$(KUBE_PREFIX)/bin)" \
		$(GO) test -tags kubebuilder -count 1 -timeout 20m -run TestKubebuilder ./internal/scaffold
