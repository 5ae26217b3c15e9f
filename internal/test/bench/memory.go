package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchOwnPeak follows the peak memory of a process without its children, which the exit status
// lumps together. stop returns the last reading: 0 where there is no /proc, or if the process
// ended before the first. What it takes in its last moments can be missed.
func watchOwnPeak(pid int) (stop func() int64) {
	const interval = 20 * time.Millisecond
	result := make(chan int64)
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for peak := int64(0); ; {
			select {
			case result <- peak:
				return
			case <-ticker.C:
				peak = max(peak, peakSoFar(pid))
			}
		}
	}()
	return func() int64 { return <-result }
}

func peakSoFar(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(line, &kibibytes) // a process that has ended has no such line
	return kibibytes << 10
}
