//go:build unix

package platforms

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Host describes the machine that ortbuild runs on.
func Host() Machine {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return Machine{System: runtime.GOOS, Processor: runtime.GOARCH}
	}
	return Machine{
		System:    unix.ByteSliceToString(name.Sysname[:]),
		Version:   unix.ByteSliceToString(name.Release[:]),
		Processor: unix.ByteSliceToString(name.Machine[:]),
	}
}
