//go:build !linux

package quickio

import "time"

// FileClock returns the earliest time that a file would get if it changed now.
func FileClock() time.Time { return time.Now().Round(0) }
