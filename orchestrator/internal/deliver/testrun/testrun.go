// Package testrun is CTest. Generate writes a CTestTestfile.cmake for each
// directory at planning time; Run reads those files through the interpreter and
// runs their tests. The files, the progress lines, the JUnit report and the
// logs under Testing/Temporary have CTest's forms, because scripts, editors and
// CI services read them.
package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// Options describes one run.
type Options struct {
	request.Tests
	Dir string // the folder of the top test file
	Env []string
	// Script sets up the interpreter that reads the test files.
	Script interp.Config
	Events event.Sink
	// Store, unless nil, spares Affected from reading large files again.
	Store *store.Store
	// OwnConfig takes the configuration that the folder was built for in place of Config.
	OwnConfig bool
	// Acquire, when not nil, waits for a job slot that other work shares.
	Acquire func(ctx context.Context, memory int64) (release func(), err error)
}

// Failure is the error of a run in which tests failed, or none was found though some were required.
type Failure struct{ Names []string }

func (f *Failure) Error() string {
	const shown = 5
	switch count := len(f.Names); {
	case count == 0:
		return "no tests were found"
	case count == 1:
		return "the test " + f.Names[0] + " failed"
	case count > shown:
		return fmt.Sprintf("%d tests failed: %s and more", count, strings.Join(f.Names[:shown], ", "))
	default:
		return fmt.Sprintf("%d tests failed: %s", count, strings.Join(f.Names, ", "))
	}
}

// writeReport writes into a file that the user named, and does not replace it: it may be a link, a pipe or /dev/stdout.
func writeReport(file string, data []byte) error {
	if err := os.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}

// Run runs the chosen tests, or lists them.
func Run(ctx context.Context, options Options) error {
	if info, err := os.Stat(options.Dir); err != nil || !info.IsDir() {
		return diag.Errorf(nil, "%s is not a folder", options.Dir).WithHint("name a build folder with --test-dir")
	}
	all, resourceSpec, err := load(ctx, options)
	if err != nil {
		return err
	}
	past := loadHistory(options.Dir)
	tests, err := choose(all, options.Tests, past)
	if err != nil {
		return err
	}
	out := newPrinter(options, tests)
	if options.List != "" {
		return out.list(tests)
	}
	s := newScheduler(options, tests, past, out)
	if file := cmp.Or(options.ResourceSpecFile, resourceSpec); file != "" {
		if s.resources, err = loadResources(cmpath.Collapse(file, options.Dir)); err != nil {
			return err
		}
	}
	out.printf("Test project %s\n", options.Dir)
	if err := observe.Available(); err != nil && options.Affected {
		options.Events(event.Message{Level: event.Info, Text: "every test runs, since none can be observed: " + err.Error()})
	}
	start := time.Now()
	if err := s.run(ctx); err != nil {
		return err
	}
	out.summarize(tests, time.Since(start))
	failure := &Failure{}
	for _, t := range tests {
		if t.result != nil && t.result.failed() {
			failure.Names = append(failure.Names, t.name)
		}
	}
	if err := past.save(tests); err != nil { // a folder that is not ours to write in can still be tested
		options.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "cannot keep the tests' logs: %v", err)})
	}
	if err := errors.Join(writeJUnit(options.JUnitFile, options.Dir, tests, start), out.saveLog()); err != nil {
		return err
	}
	if len(failure.Names) > 0 || len(tests) == 0 && options.RequireTests {
		return failure
	}
	return nil
}
