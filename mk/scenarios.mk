FUZZTIME ?= 10s
FUZZWORKERS ?= 1

# `go test -fuzz` would instrument, and so recompile, all of Kubernetes. This instruments only ours.
# The arguments are the test's package, its name, and the packages that it fuzzes.
define fuzz
	$(GO) test -c $(foreach package,$(3),-gcflags=$(package)=-d=libfuzzer) -o $(BIN)/$(2).test $(1)
	cd $(1) && $(abspath $(BIN))/$(2).test -test.run '^$$' -test.fuzz $(2) -test.fuzztime $(FUZZTIME) \
		-test.parallel $(FUZZWORKERS) -test.fuzzminimizetime 1s -test.fuzzcachedir $(abspath $(BIN))/fuzz
endef

.PHONY: fuzz fuzz-manifests fuzz-recordings fuzz-scenarios fuzz-stored fuzz-json fuzz-requests schema

fuzz: fuzz-manifests fuzz-recordings fuzz-scenarios fuzz-stored fuzz-json fuzz-requests ## Fuzz the readers of every file format and of requests, for FUZZTIME each

fuzz-manifests:
	$(call fuzz,./internal/input,FuzzObjects,./internal/input)

fuzz-recordings:
	$(call fuzz,./scenarios/internal/recording,FuzzRead,./scenarios/internal/recording)

fuzz-scenarios:
	$(call fuzz,./scenarios,FuzzScenario,./internal/format ./internal/shape ./scenarios/internal/expression)

fuzz-stored:
	$(call fuzz,./sim/internal/plan,FuzzStored,./reports ./sim/internal/plan ./sim/internal/step)

fuzz-json:
	$(call fuzz,./sim/internal/apiserver/codec,FuzzQuickJSON,./sim/internal/apiserver/codec)

fuzz-requests:
	$(call fuzz,./sim/internal/apiserver,FuzzServe,./sim/internal/apiserver/...)

schema: ## Write the schemas of scenario files and of reconsim.yaml again, after a change to a format
	$(GO) test ./scenarios -run TestSchemaIsCurrent -update
	$(GO) test ./internal/format -run TestTheSettingsSchemaIsCurrent -update-settings
