//go:build unix

package testrun

import (
	"os"
	"syscall"
)

// timeoutSignal returns the signal that a TIMEOUT_SIGNAL_NAME stands for, or nil.
func timeoutSignal(name string) os.Signal {
	return map[string]os.Signal{
		"SIGINT": syscall.SIGINT, "SIGQUIT": syscall.SIGQUIT, "SIGTERM": syscall.SIGTERM, "SIGUSR1": syscall.SIGUSR1, "SIGUSR2": syscall.SIGUSR2,
	}[name]
}
