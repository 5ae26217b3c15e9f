//go:build unix

package proc

import "syscall"

// Become replaces this process with a program, so that signals and the terminal are that program's.
// args includes its name. It returns only an error here; on Windows it waits, and returns the exit status.
func Become(program string, args, env []string) (int, error) {
	return 0, syscall.Exec(program, args, env)
}
