package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/deliver/testrun"
)

// Test runs the tests of a built folder in the session's job pool. It first
// unlocks the folder, since a test may build in it.
func (f *Folder) Test(ctx context.Context, tests request.Tests) error {
	return f.testIn(ctx, f.Dir(), tests)
}

// testIn is Test for one directory of the build and those below it.
func (f *Folder) testIn(ctx context.Context, dir string, tests request.Tests) error {
	f.release()
	if !hasTests(dir) && tests.RequireTests {
		return diag.Errorf(nil, "this configuration has no tests").
			WithHint("its top CMakeLists.txt must call enable_testing(); `ortbuild options` may show a switch for that")
	}
	tests.Jobs = cmp.Or(tests.Jobs, f.session.pool.Jobs())
	options := testrun.Options{Tests: tests, Dir: dir, OwnConfig: true, Acquire: f.session.pool.Acquire, Store: f.session.store}
	return f.session.runTests(ctx, options, f.commandEnv(), f.events)
}

// release unlocks the folder before Close.
func (f *Folder) release() {
	f.unlock()
	f.unlock = func() {}
}

// CTest runs the tests that a folder lists, and builds nothing. passed is
// false if any failed; err is for a run that could not be made.
func (s *Session) CTest(ctx context.Context, dir string, tests request.Tests) (passed bool, err error) {
	if err := s.checkScriptsAreOwn(dir); err != nil {
		return false, err
	}
	err = s.runTests(ctx, testrun.Options{Tests: tests, Dir: dir}, s.settings.Env, s.events)
	if _, failed := errors.AsType[*testrun.Failure](err); failed {
		return false, nil
	}
	return err == nil, err
}

// hasTests reports whether testing is enabled in a build folder.
func hasTests(dir string) bool {
	_, err := os.Stat(path.Join(dir, testrun.FileName))
	return err == nil
}

func (s *Session) runTests(ctx context.Context, options testrun.Options, env []string, events event.Sink) (err error) {
	s.noteBorrowed(options.Dir)
	options.Events, options.Env = events, s.childEnv(env, request.Configuration{})
	options.Script, err = s.interpreterConfig(s.scriptWorld(ctx, env), events, model.Cache{})
	if err != nil {
		return err
	}
	return testrun.Run(ctx, options)
}
