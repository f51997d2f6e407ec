DIST ?= dist
PLATFORMS ?= linux-amd64 darwin-arm64 windows-amd64

# The other controller-runtime versions are built from the examples' build lists, and share their build cache.
example-on-v0.24 := jobset
example-on-v0.25 := kuberay
VERSION_TESTS ?= scenarios sim/internal/apiserver sim/internal/host
# The race detector needs every package compiled again, as another version does, so one build serves both.
flags-on-v0.24 := -race
tests-on-v0.24 := sim/server sim/internal/worker sim/internal/loop sim/internal/fault sim/internal/live internal/jobs
on-version = $(GO) -C examples/$(example-on-$*) $(1) $(flags-on-$*) -mod=mod -modfile="$(abspath $(BIN))/$*.mod"

.PHONY: apidiff test-versions test-install archive dist

test-versions: test-on-v0.24 test-on-v0.25 ## Build and test on controller-runtime v0.24, under the race detector, and v0.25; go.mod has v0.23

test-on-%:
	@mkdir -p $(BIN)
	cp examples/$(example-on-$*)/go.mod $(BIN)/$*.mod
	cat examples/$(example-on-$*)/go.sum go.sum > $(BIN)/$*.sum
	$(call on-version,build) $$($(GO) list -f '{{if .GoFiles}}{{.ImportPath}}{{end}}' ./...)
	GORACE=atexit_sleep_ms=0 $(call on-version,test) -vet=off -timeout 30m $(addprefix github.com/reconsim/reconsim/,$(VERSION_TESTS) $(tests-on-$*))
	GORACE=atexit_sleep_ms=0 $(call on-version,test) -vet=off -timeout 30m github.com/reconsim/reconsim/sim
	$(call on-version,list) -m sigs.k8s.io/controller-runtime | grep -F ' $*.'

# The last release. Programs that were written against it must still compile.
RELEASED := 484e9c8e613286e4f029a8ae69b79345eef5ffde

apidiff: ## Compare the exported API with the last release's
	$(GO) -C tools/apidiff build -o "$(abspath $(BIN))/" tool
	git cat-file -e $(RELEASED) || git fetch --unshallow
	rm -rf $(BIN)/released && mkdir $(BIN)/released && git archive $(RELEASED) | tar -x -C $(BIN)/released
	cd $(BIN)/released && ../apidiff -m -w ../released.api $$($(GO) list -m)
	rm -rf $(BIN)/released
	$(BIN)/apidiff -m -incompatible $(BIN)/released.api $$($(GO) list -m) > $(BIN)/api.diff
	@if [ -s $(BIN)/api.diff ]; then cat $(BIN)/api.diff; echo "These changes break programs that use the last release." >&2; exit 1; fi

test-install: ## Install the last commit outside the checkout, from a git URL and from a module archive
	$(GO) test -tags release -count 1 -timeout 20m ./internal/release

archive: ## Write the last commit as a module archive, in a folder that GOPROXY can name
	$(GO) run ./internal/release/archive $(DIST)/proxy

dist: archive $(addprefix dist-,$(PLATFORMS)) ## Build the command for Linux, macOS and Windows; each is a cold build

dist-%:
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		$(GO) build -buildvcs=auto -trimpath -ldflags='-s -w' -o $(DIST)/$*/ ./cmd/reconsim
