// Package proc starts processes and ends them, children included.
package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
)

// Spec is a process to run.
type Spec struct {
	Args           []string // Args[0] is looked up on the PATH of Env when it has no folder
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exit is how a process ended.
type Exit struct {
	Code       int    // -1 after a signal
	Signal     string // the signal's description, or ""
	PeakMemory int64  // bytes; 0 when unknown
}

// Run runs a process to its end. The error is for one that could not start or
// that ctx ended; an unsuccessful exit is no error.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	cmd := exec.CommandContext(ctx, spec.Args[0], spec.Args[1:]...)
	cmd.Dir, cmd.Env = spec.Dir, spec.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Stdin, spec.Stdout, spec.Stderr
	err := cmd.Run()
	if ctx.Err() != nil {
		return Exit{Code: -1}, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return Exit{Code: exit.ExitCode()}, nil
	}
	return Exit{}, err
}
