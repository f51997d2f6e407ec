package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/sim/server"
)

func newServeCommand() *cobra.Command {
	var options server.Options
	var builtins []string
	var faults faultFlags
	command := &cobra.Command{
		Use:   "serve --kubeconfig FILE",
		Short: "Run the simulated cluster in real time, on loopback",
		Long: `Serve runs the simulated cluster for kubectl and for controllers in any language.
It writes FILE once the cluster is ready, and removes it when Ctrl-C or SIGTERM stops the cluster.
It never replaces a file that it did not write.

With --faults it writes a second kubeconfig, for an operator. Faults hit only that one, and when the
cluster stops it prints a report and exits by its verdict.`,
		Example: "  reconsim serve --kubeconfig sim.kubeconfig --crds config/crd/bases",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err := faults.addTo(&options); err != nil {
				return err
			}
			if options.Kubeconfig == "" {
				return errors.New("--kubeconfig must name the file to write, such as --kubeconfig sim.kubeconfig")
			}
			if options.DisableBuiltins, err = disabledBuiltins(builtins); err != nil {
				return err
			}
			return serve(command, options, &faults)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Kubeconfig, "kubeconfig", "", "the `FILE` to write")
	flags.StringArrayVar(&options.CRDs, "crds", nil, "the `PATH` of a file or folder of CustomResourceDefinitions (repeatable)")
	flags.StringSliceVar(&builtins, "builtins", []string{"all"}, "the built-in controllers to run: all, none, or `NAMES` from "+strings.Join(server.Builtins(), ", "))
	flags.StringSliceVar(&options.EnableBuiltins, "enable-builtins", nil, "the optional built-in controllers to run too: all, or `NAMES` such as cronjob")
	flags.IntVar(&options.Port, "port", 0, "the loopback `PORT` to listen on (default: any free one)")
	faults.register(command)
	return command
}

func serve(command *cobra.Command, options server.Options, faults *faultFlags) error {
	cluster, err := server.Start(options)
	if err != nil {
		return err
	}
	fmt.Fprintf(command.OutOrStdout(), "Serving on %s with the kubeconfig %s. Stop with Ctrl-C.\n", cluster.Config().Host, options.Kubeconfig)
	faults.announce(command, cluster)
	<-command.Context().Done()
	err = cluster.Stop()
	return cmp.Or(err, faults.publish(command, cluster))
}

func disabledBuiltins(wanted []string) ([]string, error) {
	all := server.Builtins()
	switch strings.Join(wanted, ",") {
	case "all":
		return nil, nil
	case "none":
		return all, nil
	}
	for _, name := range wanted {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("--builtins: there is no controller %q: give all, none, or some of %s; an optional one goes under --enable-builtins", name, strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(wanted, name) }), nil
}
