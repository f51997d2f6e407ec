# The templates under deploy/. "make conformance" gives the Kubernetes ones to a real control plane.
ACTIONLINT ?= $(or $(shell command -v actionlint),$(BIN)/actionlint-env/bin/actionlint)

.PHONY: actionlint

actionlint: ## Check the GitHub Actions workflows
	@test -x "$(ACTIONLINT)" || { \
		command -v micromamba >/dev/null || { echo "actionlint is missing. Install it, or micromamba." >&2; exit 1; }; \
		micromamba create -y -q -p "$(abspath $(BIN))/actionlint-env" --override-channels -c conda-forge actionlint=1.7.12; }
	"$(ACTIONLINT)" deploy/github/*.yaml $(wildcard .github/workflows/*.y*ml)
