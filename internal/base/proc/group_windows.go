package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"ortbuild/internal/base/shell"
)

type group struct {
	job windows.Handle // 0 when the system refused one
}

func (p *Running) launch(start func(*exec.Cmd) error, _ bool) error {
	p.cmd.Path = filepath.FromSlash(p.cmd.Path)
	// cmd.exe reads the text after /C by rules of its own, which the usual quoting would break.
	if args := p.cmd.Args; len(args) == 3 && strings.EqualFold(filepath.Base(p.cmd.Path), "cmd.exe") && strings.EqualFold(args[1], "/C") {
		p.useCmd(args[2])
	} else if shell.IsBatchFile(p.cmd.Path) {
		p.useCmd(shell.Windows.Join(append([]string{p.cmd.Path}, args[1:]...)))
		p.cmd.Path = os.Getenv("ComSpec")
	}
	if err := start(p.cmd); err != nil {
		return err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil
	}
	p.job = job
	p.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	_ = p.cmd.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return nil
}

func (p *Running) useCmd(line string) {
	p.cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`}
}

func (p *Running) setLimits(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, _ = windows.SetInformationJobObject(p.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

func (p *Running) end() {
	if p.job != 0 {
		_ = windows.TerminateJobObject(p.job, 1)
	}
	_ = p.cmd.Process.Kill()
}

func (p *Running) finish(exit *Exit) {
	if p.job == 0 {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if windows.QueryInformationJobObject(p.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil) == nil {
		exit.PeakMemory = int64(limits.PeakJobMemoryUsed)
	}
	p.setLimits(0) // servers that other jobs share, such as mspdbsrv, outlive a process that ended by itself
	_ = windows.CloseHandle(p.job)
}
