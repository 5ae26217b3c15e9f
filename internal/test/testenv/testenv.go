// Package testenv tells tests what the machine offers.
package testenv

import (
	"os"
	"os/exec"
)

// Skipper is the part of testing.TB that Need uses.
type Skipper interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Need returns the path of a program. Without it the test skips, or fails under CI=true.
func Need(t Skipper, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" on PATH")
	}
	return path
}

// Missing ends a test that lacks something that `make toolchains` installs.
func Missing(t Skipper, what string) {
	Lacks(t, "needs "+what+" (`make toolchains` installs it)")
}

// Lacks ends a test that this machine cannot run: a skip, or a failure under CI=true.
func Lacks(t Skipper, message string) {
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	}
	t.Skip(message)
}
