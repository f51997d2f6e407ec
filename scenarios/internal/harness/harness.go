// Package harness is the simulator's side of a program that reconsim has built around an
// operator's real main. It runs in main's place, as the command run, with main as its operator.
package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/reboot"
	"github.com/reconsim/reconsim/scenarios/internal/cli"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// program is filled in by the code that is added to package main.
var program = deployed.Program{Handlers: map[int]func() http.Handler{}}

// Handle sets the function of the fake with the index.
func Handle(fake int, handler func() http.Handler) { program.Handlers[fake] = handler }

// Enlist has the simulator run in main's place.
func Enlist() {
	hook.Main.Set(func(main func()) {
		hook.Become(nil) // Packages were initialised in a sandbox.
		reboot.EndFirst()
		program.Main = main
		command, err := newCommand()
		if err != nil {
			command = &cobra.Command{DisableFlagParsing: true, RunE: func(*cobra.Command, []string) error { return err }}
		}
		command.Use, command.CompletionOptions.DisableDefaultCmd = "reconsim", true
		os.Exit(exit.Execute(command))
	})
}

func newCommand() (*cobra.Command, error) {
	data, err := os.ReadFile(os.Getenv(deployed.SetupVariable))
	if err != nil {
		return nil, fmt.Errorf("this program is started by `reconsim hunt` or `reconsim run --main`: %w", err)
	}
	if err := utiljson.Unmarshal(data, &program.Setup); err != nil {
		return nil, err
	}
	config, err := configure()
	if err != nil {
		return nil, err
	}
	command := cli.NewMainCommand(config, &program.Setup)
	command.RunE = handingBackLacks(command.RunE)
	if program.Trial != nil {
		command = &cobra.Command{RunE: func(command *cobra.Command, _ []string) error {
			result, err := json.Marshal(try(command.Context(), config))
			if err != nil {
				return err
			}
			return os.WriteFile(program.Trial.Result, result, 0o600)
		}}
	}
	command.PreRun = interruptAtEndOfInput
	return command, nil
}

// handingBackLacks leaves a missing kind to the command that started this program, which can look for its CRD.
func handingBackLacks(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := run(command, args)
		if err != nil && strings.Contains(err.Error(), deployed.MissingKind) {
			return cmp.Or[error](os.WriteFile(program.Lacking, []byte(err.Error()), 0o600), exit.BadInput)
		}
		return err
	}
}

// configure returns the configuration that the manifests and reconsim.yaml make.
func configure() (sim.Config, error) {
	plan.RealMain = &plan.Main{Secrets: program.Secrets}
	program.Called = plan.RealMain.Called
	operator, beforeRun := deployed.Operator(&program)
	config := sim.Config{
		CRDs: program.CRDs, Webhooks: program.Webhooks, RBAC: program.RBAC,
		Operators: []sim.Operator{operator.(sim.Operator)}, BeforeRun: beforeRun,
	}
	if program.Settings == "" {
		return config, nil
	}
	settings, err := format.ReadSettings(program.Settings)
	if err != nil {
		return config, err
	}
	return plan.RealMain.Configure(config, settings)
}

// interruptAtEndOfInput is how the command that started this program ends it. Its own workers use their input otherwise.
func interruptAtEndOfInput(command *cobra.Command, _ []string) {
	const variable = "RECONSIM_HAS_PARENT"
	if os.Getenv(variable) != "" || os.Setenv(variable, "1") != nil {
		return
	}
	ctx, cancel := context.WithCancel(command.Context())
	command.SetContext(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
}
