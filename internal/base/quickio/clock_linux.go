package quickio

import (
	"time"

	"golang.org/x/sys/unix"
)

// FileClock returns the earliest time that a file would get if it changed now.
// Linux stamps files with the time of its last timer tick, some milliseconds behind time.Now.
func FileClock() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every kernel that Go runs on has it
	return time.Unix(now.Unix())
}
