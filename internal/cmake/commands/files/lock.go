package files

import (
	"context"
	"errors"
	"time"

	"ortbuild/internal/cmake/interp"
)

// heldLocks maps the files that an interpreter has locked to their release.
type heldLocks struct{ release map[string]*func() }

func (l *heldLocks) drop(name string) {
	if release := l.release[name]; release != nil {
		(*release)()
		delete(l.release, name)
	}
}

func lock(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Flags: "DIRECTORY RELEASE", Single: "GUARD RESULT_VARIABLE TIMEOUT"}, args[1:])
	if err != nil {
		return err
	}
	timeout, err := number(call, options, "TIMEOUT", -1)
	if err != nil {
		return err
	}
	name, variable := call.SourcePath(args[0]), options.Value("RESULT_VARIABLE")
	if options.Has("DIRECTORY") {
		name += "/cmake.lock"
	}
	var atEnd func(func())
	switch guard := options.Value("GUARD"); guard {
	case "FUNCTION":
		if !call.InFunction() && !options.Has("RELEASE") {
			return report(call, variable, errors.New("'GUARD FUNCTION' is used outside a function"), "lock "+name)
		}
		atEnd = call.AtFunctionEnd
	case "FILE":
		atEnd = call.AtFileEnd
	case "", "PROCESS": // the build that follows in this process is not CMake's, so the lock ends with configuring
		atEnd = func(hook func()) {
			call.AtDirectoryEnd(call.Project.Top(), func() error { hook(); return nil })
		}
	default:
		return unknown(call, "GUARD", guard, []string{"FUNCTION", "FILE", "PROCESS"})
	}
	held := interp.State[heldLocks](call.Interp)
	if options.Has("RELEASE") {
		held.drop(name)
		return report(call, variable, nil, "")
	}
	if held.release[name] != nil {
		return report(call, variable, errors.New("file already locked"), "lock "+name)
	}
	release, err := call.Host.Lock(name, time.Duration(timeout)*time.Second)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("timeout reached")
	}
	if err == nil {
		if held.release == nil {
			held.release = map[string]*func(){}
		}
		held.release[name] = &release
		atEnd(func() {
			if held.release[name] == &release { // not released, and taken again, since
				held.drop(name)
			}
		})
	}
	return report(call, variable, err, "lock "+name)
}
