package engine

import (
	"math"
	"unsafe"
)

func availableMemory() int64 {
	var status struct { // MEMORYSTATUSEX
		length, _    uint32
		_, available uint64
		_            [5]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := kernel32("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.MaxInt64 / 2
	}
	return int64(status.available)
}
