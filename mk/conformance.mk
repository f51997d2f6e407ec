# The real control plane that judges the simulated one. Programs in KUBEBUILDER_ASSETS come first;
# the rest are installed once into the user's cache, where fixtures/controlplane looks for them.
GO ?= go
KUBE_VERSION := 1.34.3

ifeq ($(shell uname -s),Darwin)
KUBE_PREFIX := $(HOME)/Library/Caches/reconsim/kube
else
KUBE_PREFIX := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/reconsim/kube
endif

CONFORMANCE_PACKAGES = $(shell grep -rlE --include='*_test.go' --exclude-dir=examples '^//go:build (.* )?conformance' . | xargs -n1 dirname | sort -u)
have = { test -x "$(KUBEBUILDER_ASSETS)/$(1)" -a -n "$(KUBEBUILDER_ASSETS)" || test -x "$(KUBE_PREFIX)/bin/$(1)"; }

.PHONY: control-plane conformance

control-plane: ## Install kube-apiserver, kube-controller-manager, kube-scheduler, kubectl and etcd, if missing
	@$(call have,kube-apiserver) && $(call have,kube-controller-manager) && $(call have,kube-scheduler) && $(call have,kubectl) || { \
		command -v micromamba >/dev/null || { \
			echo "The real control plane is missing. Install micromamba, or set KUBEBUILDER_ASSETS to a folder" >&2; \
			echo "with kube-apiserver, kube-controller-manager, kube-scheduler and kubectl $(KUBE_VERSION)." >&2; exit 1; }; \
		rm -rf "$(KUBE_PREFIX)" && micromamba create -y -q -p "$(KUBE_PREFIX)" --override-channels -c conda-forge \
			kubernetes-server=$(KUBE_VERSION) kubernetes-client=$(KUBE_VERSION); }
	@$(call have,etcd) || $(GO) -C tools/etcd build -o "$(KUBE_PREFIX)/bin/etcd" go.etcd.io/etcd/server/v3

conformance: control-plane ## Compare the simulated cluster with a real control plane
	$(GO) test -tags conformance -count 1 -p 1 -timeout 20m $(call tagged,conformance,$(CONFORMANCE_PACKAGES)) $(filter-out ./sim/server,$(CONFORMANCE_PACKAGES))
	$(GO) test -tags conformance -count 1 -run '^TestServer$$' ./sim/server -ginkgo.focus 'A real (API server|kubectl)' -ginkgo.fail-on-empty
