# These build in exact mode, and share its build cache.
.PHONY: test-main example-main example-kuberay-main

test-main: ## Test reconsim hunt and run --main on a small operator outside the checkout
	$(GO) test -tags exact -count 1 -timeout 30m ./internal/launch

example-main: build ## Run JobSet's real main
	cd examples/jobset-main && $(abspath $(BIN))/reconsim run --main sigs.k8s.io/jobset completes.yaml --runs 10 --seed 1

example-kuberay-main: build ## Run KubeRay's real main, which needs a build of Kubernetes of its own
	cd examples/kuberay-main && $(abspath $(BIN))/reconsim run --main github.com/ray-project/kuberay/ray-operator serves.yaml --runs 10 --seed 1
