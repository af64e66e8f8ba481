package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/rpc/dap"
)

func dapCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:   "dap",
		Short: "Run the debug adapter for an editor, on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.checkConfig(); err != nil {
				return err
			}
			// A client that goes away must give a write error, not end us before our children.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return dap.Serve(command.Context(), os.Stdin, os.Stdout, dap.Options{Config: f.config, Timeout: f.timeout})
		},
	}
	f.addLimits(command)
	return command
}
