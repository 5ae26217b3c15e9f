// Package trace runs a command and reports what it and all its descendants did to
// files. It knows nothing of builds, needs no privilege, and works on Linux 5.19 or
// later for amd64 and arm64; elsewhere it runs the command unobserved.
//
// The command runs under a seccomp filter, which holds each system call that names a
// file until this process, the filter's listener, has noted it and let it continue.
// Unlike ptrace, that leaves debuggers and sanitizers working. It is no sandbox: nothing
// is refused, and a command that wants to can mislead it. The parts are:
//
//	watch      starts one command under a filter, and listens until it ends
//	calls      lists the system calls to hold, and says what each means
//	recorder   turns those meanings into a Log
//	keeper     a helper process that answers when this process cannot
//
// The listener sees a call before the kernel runs it, and never sees its result. So the
// recorder looks at the file itself to tell what the call will find.
package trace

import (
	"context"
	"errors"
	"os"
	"sync"

	"ortbuild/internal/base/proc"
)

// Available returns nil if commands can be observed, or else the reason why not.
// The system is asked once.
func Available() error {
	if os.Getenv("ORTBUILD_OBSERVE") == "off" {
		return errors.New("ORTBUILD_OBSERVE is off")
	}
	return checkSystemOnce()
}

// ErrNested is why a process that another one observes cannot observe.
var ErrNested = errors.New("this process is itself being observed, and Linux allows only one observer")

var checkSystemOnce = sync.OnceValue(checkSystem)

// Hook is called once for each file that a command is about to change for the first
// time, while the file is still as it was. All the command's calls wait for it.
type Hook func(File)

// Run is proc.Run with a log, which is never nil. Where observation is not to be had,
// the command runs all the same, and the log has the gap Unobserved. The hook may be nil.
func Run(ctx context.Context, spec proc.Spec, beforeChange Hook) (proc.Exit, *Log, error) {
	exits, log, err := Pipeline(ctx, []proc.Spec{spec}, beforeChange)
	if err != nil {
		return proc.Exit{Code: -1}, log, err
	}
	return exits[0], log, nil
}

// Pipeline is proc.Pipeline with one log for all its commands, as Run describes.
func Pipeline(ctx context.Context, specs []proc.Spec, beforeChange Hook) ([]proc.Exit, *Log, error) {
	if reason := Available(); reason != nil {
		exits, err := proc.Pipeline(ctx, specs)
		return exits, &Log{Gaps: []Gap{{Unobserved, reason.Error()}}}, err
	}
	return observe(ctx, specs, beforeChange)
}
