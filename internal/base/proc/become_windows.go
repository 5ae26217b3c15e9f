package proc

import (
	"context"
	"os"
)

// Become runs a program on this process's terminal, and returns its exit status. args includes its name.
func Become(program string, args, env []string) (int, error) {
	spec := Spec{Args: append([]string{program}, args[1:]...), Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	exit, err := Run(context.Background(), spec) // Ctrl-C reaches the program itself
	return exit.Code, err
}
