package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/rpc"
)

func serveCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:         "serve",
		Short:       "Run the daemon for an editor, on stdin and stdout",
		Args:        arguments(0),
		Annotations: speaksProtocol,
		RunE:        func(command *cobra.Command, _ []string) error { return serve(command.Context(), f) },
	}
	f.addForServing(command)
	addStdio(command, new(bool)) // Editors pass it.
	return command
}

// prepareToServe comes before speaking either protocol on stdin and stdout.
func prepareToServe(f targetFlags) error {
	if err := f.checkConfig(); err != nil {
		return err
	}
	// A client that goes away must give a write error, not end us before our children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return nil
}

func serve(ctx context.Context, f targetFlags) error {
	if err := prepareToServe(f); err != nil {
		return err
	}
	err := rpc.Serve(ctx, os.Stdin, os.Stdout, rpc.Options{Version: programVersion(), Config: f.config, Timeout: f.timeout})
	if err == nil {
		return nil
	}
	if !errors.Is(err, rpc.ErrNoShutdown) {
		log.Printf("replayd: %v", err)
	}
	// As the Language Server Protocol asks.
	return exitStatus(1)
}
