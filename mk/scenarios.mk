FUZZTIME ?= 10s

# `go test -fuzz` would instrument, and so recompile, all of Kubernetes. This instruments one package.
# The arguments are the test's package, its name, and the package that it fuzzes.
define fuzz
	$(GO) test -c -gcflags=$(3)=-d=libfuzzer -o $(BIN)/$(2).test $(1)
	cd $(1) && $(abspath $(BIN))/$(2).test -test.run '^$$' -test.fuzz $(2) -test.fuzztime $(FUZZTIME) \
		-test.fuzzminimizetime 1s -test.fuzzcachedir $(abspath $(BIN))/fuzz
endef

.PHONY: fuzz schema

fuzz: ## fuzz the readers of manifests, scenario files and recordings, for FUZZTIME each
	$(call fuzz,./internal/input,FuzzObjects,./internal/input)
	$(call fuzz,./scenarios/internal/recording,FuzzRead,./scenarios/internal/recording)
	$(call fuzz,./scenarios,FuzzScenario,./internal/format)

schema: ## write the schemas of scenario files and of reconsim.yaml again, after a change to a format
	$(GO) test ./scenarios -run TestSchemaIsCurrent -update
	$(GO) test ./internal/format -run TestTheSettingsSchemaIsCurrent -update-settings
