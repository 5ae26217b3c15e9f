package proc

import (
	"context"
	"os"
)

// Running is a process that its starter may send signals to.
type Running struct {
	ctx     context.Context
	process *process
}

// Start is the first half of Run. Unless it fails, Wait must follow.
func Start(ctx context.Context, spec Spec) (*Running, error) {
	started, err := start(ctx, spec)
	if err != nil {
		return nil, err
	}
	return &Running{ctx, started}, nil
}

// Signal signals the process alone, not its children. It may be called during Wait.
func (r *Running) Signal(signal os.Signal) error { return r.process.cmd.Process.Signal(signal) }

// Wait is the second half of Run.
func (r *Running) Wait() (Exit, error) { return r.process.wait(r.ctx) }
