// Package proc starts processes and ends them, children included.
//
// Each process leads a group of its own (a job object on Windows), so that a
// context's end reaches everything that it started. The terminal's Ctrl-C
// therefore does not: the caller turns signals into the end of a context.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"ortbuild/internal/base/diag"
)

// Spec is a process to run.
type Spec struct {
	Args           []string // Args[0] is looked up on the PATH of Env when it has no folder
	Dir            string
	Env            []string // nil means that of this process
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Interactive keeps the process in the terminal's foreground group, where
	// it may ask the user questions. A Stdin that is os.Stdin implies it.
	Interactive bool
	// Launch, if set, is called in place of the command's Start method. It may be
	// called again, with the command changed, after it has returned an error.
	Launch func(*exec.Cmd) error
}

// Exit is how a process ended.
type Exit struct {
	Code       int    // -1 after a signal
	Signal     string // the signal's description, or ""
	PeakMemory int64  // bytes; 0 when unknown
	// ProcessorTime is that of the process and of the children that it waited for.
	ProcessorTime time.Duration
}

// Killed is the Signal of a process that was killed outright, as when memory runs out.
const Killed = "killed"

// pipeGrace bounds the wait for a daemon that inherited a finished process's output.
const pipeGrace = 5 * time.Second

// Run runs a process to its end. The error is for one that could not start or
// that ctx ended; an unsuccessful exit is no error.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	running, err := Start(ctx, spec)
	if err != nil {
		return Exit{Code: -1}, err
	}
	return running.Wait()
}

// Pipeline runs processes at once, each reading what the one before it writes.
// Only the first Stdin and the last Stdout count. Writers may be shared.
func Pipeline(ctx context.Context, specs []Spec) ([]Exit, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	exits, failures := make([]Exit, len(specs)), make([]error, len(specs))
	var (
		finished   sync.WaitGroup
		writing    sync.Mutex
		input      *os.File
		startError error
	)
	for i, spec := range specs {
		if len(specs) > 1 {
			spec.Stdout, spec.Stderr = serialise(spec.Stdout, &writing), serialise(spec.Stderr, &writing)
		}
		if input != nil {
			spec.Stdin = input
		}
		var next, output *os.File
		if i+1 < len(specs) {
			next, output, startError = os.Pipe()
			spec.Stdout = output
		}
		var running *Running
		if startError == nil {
			running, startError = Start(ctx, spec)
		}
		input.Close()
		output.Close()
		input = next
		if startError != nil {
			input.Close()
			stop()
			finished.Wait()
			return exits, startError
		}
		finished.Go(func() {
			defer diag.Recover(&failures[i])
			exits[i], failures[i] = running.Wait()
		})
	}
	finished.Wait()
	for _, err := range failures {
		if err != nil {
			return exits, err
		}
	}
	return exits, nil
}

type lockedWriter struct {
	io.Writer
	lock *sync.Mutex
}

func serialise(w io.Writer, lock *sync.Mutex) io.Writer {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w
	}
	return lockedWriter{w, lock}
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.Writer.Write(data)
}

// Running is a process that has been started.
type Running struct {
	ctx   context.Context
	cmd   *exec.Cmd
	ended chan struct{} // releases the thread of startFromOwnThread
	group
}

// Start is the first half of Run. Unless it fails, Wait must follow.
func Start(ctx context.Context, spec Spec) (*Running, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(spec.Args) == 0 {
		return nil, errors.New("the command is empty")
	}
	path, err := LookPath(spec.Args[0], spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	p := &Running{ctx: ctx, cmd: &exec.Cmd{
		Path: path, Args: spec.Args, Dir: spec.Dir, Env: spec.Env,
		Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr, WaitDelay: pipeGrace,
	}}
	start := spec.Launch
	if start == nil {
		start = p.startFromOwnThread
	}
	return p, p.launch(start, spec.Interactive || spec.Stdin == io.Reader(os.Stdin))
}

// startFromOwnThread starts a command from a thread that nothing else uses until the command has ended.
// A process is told to end when that thread does, and Go ends threads that others have locked.
func (p *Running) startFromOwnThread(cmd *exec.Cmd) error {
	started := make(chan error)
	p.ended = make(chan struct{})
	go func(ended <-chan struct{}) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			<-ended
		}
	}(p.ended)
	return <-started
}

// Pid returns the number of the process.
func (p *Running) Pid() int { return p.cmd.Process.Pid }

// Signal signals the process alone, not its children. It may be called during Wait.
func (p *Running) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Wait is the second half of Run.
func (p *Running) Wait() (Exit, error) {
	ended := make(chan struct{})
	keepRunning := context.AfterFunc(p.ctx, func() {
		p.end()
		close(ended)
	})
	awaitExit(p.cmd.Process.Pid)
	err := p.cmd.Wait()
	if p.ended != nil {
		close(p.ended)
	}
	if !keepRunning() {
		<-ended
	}
	exit := Exit{Code: p.cmd.ProcessState.ExitCode()}
	if state := p.cmd.ProcessState; state != nil {
		exit.ProcessorTime = state.UserTime() + state.SystemTime()
	}
	p.finish(&exit)
	if err := p.ctx.Err(); err != nil {
		return Exit{Code: -1}, err
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return exit, err
}
