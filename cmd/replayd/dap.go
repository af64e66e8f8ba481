package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/rpc/dap"
)

func dapCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:         "dap",
		Short:       "Run the debug adapter for an editor, on stdin and stdout",
		Args:        arguments(0),
		Annotations: speaksProtocol,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := prepareToServe(f); err != nil {
				return err
			}
			return dap.Serve(command.Context(), os.Stdin, os.Stdout, dap.Options{Config: f.config, Timeout: f.timeout})
		},
	}
	f.addForServing(command)
	return command
}
