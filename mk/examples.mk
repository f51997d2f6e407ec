# Other people's operators under test. Each is a module of its own, on its own Kubernetes version.
.PHONY: examples examples-full examples-conformance

examples: ## Run a short share of the JobSet and KubeRay campaigns, and replay their known findings
	$(GO) -C examples/jobset test -race -count 1 . -rapid.checks 3 -rapid.seed 1
	$(GO) -C examples/kuberay test -count 1 .

examples-full: ## Run the campaigns that the examples' READMEs report
	RECONSIM_RUNS=100 $(GO) -C examples/jobset test -count 1 -timeout 1h -v -skip Generated .
	RECONSIM_RUNS=20 $(GO) -C examples/jobset test -count 1 -timeout 1h -v -run Generated . -rapid.checks 50 -rapid.seed 1
	$(GO) -C examples/kuberay test -count 1 -timeout 1h -v -skip Generated . -runs 100
	$(GO) -C examples/kuberay test -count 1 -timeout 1h -v -run Generated . -runs 20 -workloads 50

examples-conformance: control-plane ## Reproduce KubeRay's finding on a real control plane
	$(GO) -C examples/kuberay test -tags conformance -count 1 -run RealControlPlane .
