package trace

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// olderCalls is empty, as arm64 has only the newer form of each call.
func olderCalls() map[uint32]func(call) { return nil }

func olderCallMayCreate(notification) bool { return false }
