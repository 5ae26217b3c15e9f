package engine

import (
	"fmt"
	"math/rand/v2"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobserver is a named semaphore that counts the free job slots.
type jobserver struct {
	flags     string // MAKEFLAGS for children
	semaphore windows.Handle
}

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

func joinJobserver(flags string) *jobserver {
	address := jobserverAddress(flags)
	name, err := windows.UTF16PtrFromString(address)
	if address == "" || err != nil {
		return nil
	}
	const modifyState = 0x2
	handle, _, _ := kernel32("OpenSemaphoreW").Call(windows.SYNCHRONIZE|modifyState, 0, uintptr(unsafe.Pointer(name)))
	if handle == 0 {
		return nil
	}
	return &jobserver{jobserverFlags(jobsInFlags(flags), address), windows.Handle(handle)}
}

func startJobserver(jobs, free int) *jobserver {
	address := fmt.Sprintf("ortbuild_jobs_%x", rand.Uint64())
	name, _ := windows.UTF16PtrFromString(address)
	handle, _, _ := kernel32("CreateSemaphoreW").Call(0, uintptr(free), uintptr(jobs), uintptr(unsafe.Pointer(name)))
	if handle == 0 {
		return nil
	}
	return &jobserver{jobserverFlags(jobs, address), windows.Handle(handle)}
}

func (s *jobserver) take(patience time.Duration) bool {
	outcome, err := windows.WaitForSingleObject(s.semaphore, uint32(patience.Milliseconds()))
	if err != nil {
		time.Sleep(patience)
	}
	return err == nil && outcome == windows.WAIT_OBJECT_0
}

func (s *jobserver) give() { _, _, _ = kernel32("ReleaseSemaphore").Call(uintptr(s.semaphore), 1, 0) }

func (s *jobserver) close() { _ = windows.CloseHandle(s.semaphore) }
