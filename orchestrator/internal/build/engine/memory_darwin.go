package engine

import (
	"math"

	"golang.org/x/sys/unix"
)

func availableMemory() int64 {
	installed, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64 / 2
	}
	return int64(installed / 4 * 3)
}
