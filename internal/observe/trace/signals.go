//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

// A signal cannot interrupt a call that the listener has received (WAIT_KILLABLE_RECV), but
// it can in the moment before. The kernel then repeats the call if the handler has SA_RESTART,
// as those of Go, Java and bash do. Otherwise the call fails with EINTR, which no program
// expects of stat, and the listener cannot prevent that. So, for the signals that
// programs use in their ordinary work:
var (
	// These get SA_RESTART added to their handlers. Programs wait for a child with calls that
	// never restart, such as sigsuspend and poll, and these timers stop while a program waits.
	restartedSignals = []uint32{uint32(unix.SIGCHLD), uint32(unix.SIGPROF), uint32(unix.SIGVTALRM)}
	// These may be meant to interrupt a read or a wait, so they are left alone, and
	// the log says when one may have hit a held call.
	interruptingSignals = []uint32{uint32(unix.SIGALRM), uint32(unix.SIGUSR1), uint32(unix.SIGUSR2)}
)

// signalRisk collects the three things that have to meet for a call to fail with EINTR.
type signalRisk struct {
	handled   uint64 // a bit for each signal that has had a handler without SA_RESTART
	sent      uint64 // a bit for each signal that a process has sent or set a timer for
	withdrawn bool   // a signal has taken a held call back
}

func (s *signalRisk) noteSent(signal uint64) { s.sent |= 1 << uint32(signal) }

func (s *signalRisk) mayHaveInterrupted() bool { return s.withdrawn && s.handled&s.sent != 0 }

func signalRules() map[uint32]rule {
	send := func(arg uint32) rule {
		return rule{record: func(c call) { c.rec.signals.noteSent(c.args[arg]) }, arg: arg, only: interruptingSignals}
	}
	return map[uint32]rule{
		unix.SYS_RT_SIGACTION:      {record: setHandler, only: slices.Concat(restartedSignals, interruptingSignals)},
		unix.SYS_KILL:              send(1),
		unix.SYS_TKILL:             send(1),
		unix.SYS_TGKILL:            send(2),
		unix.SYS_RT_SIGQUEUEINFO:   send(1),
		unix.SYS_PIDFD_SEND_SIGNAL: send(1),
		unix.SYS_SETITIMER:         {record: func(c call) { c.rec.signals.noteSent(uint64(unix.SIGALRM)) }, only: []uint32{unix.ITIMER_REAL}},
		unix.SYS_TIMER_CREATE:      {record: func(c call) { c.rec.signals.sent = ^uint64(0) }},
	}
}

// setHandler reads the kernel's struct sigaction, whose first two words are the handler and its flags.
func setHandler(c call) {
	const (
		sigIgnore = 1 // and SIG_DFL is 0
		saRestart = 0x10000000
	)
	signal, address := uint32(c.args[0]), c.args[1]
	action := c.bytes(address, 16)
	handler, flags := binary.NativeEndian.Uint64(action), binary.NativeEndian.Uint64(action[8:])
	if handler <= sigIgnore || flags&saRestart != 0 {
		return
	}
	if slices.Contains(restartedSignals, signal) {
		// The struct is a copy that the C library has made for this call.
		err := c.process.write(address+8, binary.NativeEndian.AppendUint64(nil, flags|saRestart))
		if err == nil {
			return
		}
		c.rec.signals.noteSent(uint64(signal))
	}
	c.rec.signals.handled |= 1 << signal
}
