//go:build unix

package proc

import (
	"bytes"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// endGrace is how long processes get to remove their temporary files and end their own children.
const endGrace = 2 * time.Second

type group struct {
	target int // as kill(2) takes it: negative for a process group
}

func (p *Running) launch(start func(*exec.Cmd) error, interactive bool) error {
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !interactive}
	endWithParent(p.cmd.SysProcAttr)
	pristine := *p.cmd
	err := start(p.cmd)
	// A program that was just written stays busy while another goroutine's
	// child, between fork and exec, still holds the descriptor.
	for pause := time.Millisecond; errors.Is(err, syscall.ETXTBSY) && pause < time.Second; pause *= 2 {
		time.Sleep(pause)
		*p.cmd = pristine
		err = start(p.cmd)
	}
	if args := pristine.Args; errors.Is(err, syscall.E2BIG) && len(args) == 3 && args[0] == "/bin/sh" && args[1] == "-c" {
		*p.cmd = pristine
		p.cmd.Args = scriptInPieces(args[2])
		err = start(p.cmd)
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script without "#!", which shells and execvp accept
		*p.cmd = pristine
		p.cmd.Path, p.cmd.Args = "/bin/sh", append([]string{"/bin/sh", pristine.Path}, pristine.Args[1:]...)
		if isText(pristine.Path) {
			err = start(p.cmd)
		}
	}
	if err != nil {
		return err
	}
	p.target = p.cmd.Process.Pid
	if !interactive {
		p.target = -p.target
	}
	return nil
}

// scriptInPieces returns a call of the shell that joins a script together again. Linux takes far
// more in all than the 128 KiB that it takes in one argument, and a file would leave secrets on disk.
func scriptInPieces(script string) []string {
	var pieces []string
	joined := ""
	for piece := range slices.Chunk([]byte(script), 64<<10) {
		pieces = append(pieces, string(piece))
		joined += "${" + strconv.Itoa(len(pieces)) + "}"
	}
	return append([]string{"/bin/sh", "-c", `eval "set --; ` + joined + `"`, "/bin/sh"}, pieces...)
}

func isText(path string) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	var head [128]byte
	n, _ := syscall.Read(fd, head[:])
	return n >= 0 && bytes.IndexByte(head[:n], 0) < 0
}

func (p *Running) end() {
	_ = syscall.Kill(p.target, syscall.SIGTERM)
	for deadline := time.Now().Add(endGrace); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if syscall.Kill(p.target, 0) != nil {
			return
		}
	}
	_ = syscall.Kill(p.target, syscall.SIGKILL)
}

func (p *Running) finish(exit *Exit) {
	state := p.cmd.ProcessState
	if state == nil {
		return
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit.Signal = status.Signal().String()
	}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		exit.PeakMemory = int64(usage.Maxrss) //nolint:unconvert // 32 bits wide on some systems
		if runtime.GOOS != "darwin" {
			exit.PeakMemory <<= 10
		}
	}
}
