package scenarios_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/sim"
)

var config = sim.Config{
	Scheme:    apis.NewScheme(),
	Operators: []sim.Operator{sim.Manager("webapp", webapp.Setup)},
}

func TestScenarios(t *testing.T) {
	scenarios.Test(t, config, "examples/webapp-scale-up.yaml")
}

// This is the whole of a main function.
func ExampleMain() {
	scenarios.Main(config)
}

// A mistake is reported with its place before anything runs.
func ExampleCommand() {
	command := scenarios.Command(config)
	command.SetArgs([]string{"testdata/misspelt.yaml"})
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	fmt.Println(command.Execute())
	// Output:
	// testdata/misspelt.yaml:6:15: unknown field "fiel"; did you mean "file"? (valid: file, resource)
}
