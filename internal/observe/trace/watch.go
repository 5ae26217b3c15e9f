//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"

	"ortbuild/internal/base/diag"
)

// A watch observes one attempt to start a command.
//
// A filter belongs to a thread and passes to its children. So a watch gives a filter to
// a thread of this process, starts the command from there, and then discards the thread.
// That costs far less than a helper program that installs the filter and runs the command.
type watch struct {
	rec    *recorder
	thread int            // the filtered thread
	lease  lease          // on the filter's listener
	tasks  chan func()    // for the thread, which ends when this is closed
	done   sync.WaitGroup // the listening
	err    error          // from a panic while listening
}

// newWatch returns a watch that needs start and then finish.
func newWatch(rec *recorder) (*watch, error) {
	keeper, err := sharedKeeper()
	if err != nil {
		return nil, err
	}
	w := &watch{rec: rec, tasks: make(chan func())}
	goOnDisposableThread(func() {
		for task := range w.tasks {
			task()
		}
	})
	var (
		l              listener
		dropsPrivilege bool
	)
	w.onThread(func() {
		w.thread = unix.Gettid()
		l, dropsPrivilege, err = installFilter()
	})
	if err == nil {
		w.lease, err = keeper.entrust(l)
	}
	if err != nil {
		close(w.tasks)
		return nil, err
	}
	rec.locked(func() { rec.dropsPrivilege = dropsPrivilege })
	return w, nil
}

func (w *watch) onThread(task func()) {
	done := make(chan struct{})
	w.tasks <- func() {
		defer close(done)
		task()
	}
	<-done
}

// goOnDisposableThread runs f on a thread that runs nothing else and ends with it.
// Go starts no other thread from a locked one, so a filter on it does not spread.
func goOnDisposableThread(f func()) {
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			f()
			return
		}
		// The main thread cannot end. While it is held here, a second try gets another.
		defer runtime.UnlockOSThread()
		started := make(chan struct{})
		goOnDisposableThread(func() {
			close(started)
			f()
		})
		<-started
	}()
}

// start starts the command. The keeper answers its calls up to the execve, so what
// those mean is noted here.
func (w *watch) start(cmd *exec.Cmd) (err error) {
	dir, _ := filepath.Abs(cmd.Dir)
	w.rec.locked(func() {
		w.rec.use(dir, follow, Looked)
		w.rec.execute(cmd.Path, dir)
	})
	w.done.Go(w.listen)
	w.onThread(func() { err = cmd.Start() })
	return err
}

// finish ends the watch once the command has ended. The thread has to live until
// then, as the command is told to end when the thread that started it does.
func (w *watch) finish() error {
	w.tasks <- func() { _ = unix.Faccessat(unix.AT_FDCWD, "/", unix.F_OK, 0) } // see isLastCall
	close(w.tasks)
	w.done.Wait()
	return w.err
}

// isLastCall recognises the call with which finish wakes the listener.
func (w *watch) isLastCall(n *notification) bool {
	return int(n.pid) == w.thread && n.number == unix.SYS_FACCESSAT
}

// listen records and answers calls until finish. However it ends, the keeper takes over.
func (w *watch) listen() {
	defer w.lease.end()
	defer diag.Recover(&w.err)
	l, lastID, err := w.lease.begin()
	if err != nil {
		w.rec.locked(func() { w.rec.gap(Unobserved, err.Error()) })
		return
	}
	defer unix.Close(int(l))
	l.preferSameProcessor()
	for {
		n, err := l.receive()
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			w.rec.locked(func() { w.rec.gap(Unobserved, err.Error()) })
			return
		}
		last := w.isLastCall(&n)
		w.rec.locked(func() {
			// Calls are numbered in order, so a missing number is one that a signal took back.
			w.rec.signals.withdrawn = w.rec.signals.withdrawn || n.id != lastID+1
			if !last {
				record(w.rec, &n)
			}
		})
		lastID = n.id
		l.resume(n.id)
		if last {
			break
		}
	}
	if w.hasSurvivors(l) {
		w.rec.locked(func() { w.rec.gap(StillRunning, "") })
	}
}

// hasSurvivors reports whether any process still has the filter once the thread has gone.
func (w *watch) hasSurvivors(l listener) bool {
	const graceMilliseconds = 20 // the kernel lets go of a filter a moment after its thread
	for unix.Tgkill(os.Getpid(), w.thread, 0) == nil {
		if events := l.poll(unix.POLLIN, 1); events != 0 {
			return events&unix.POLLHUP == 0
		}
	}
	return l.poll(unix.POLLIN, graceMilliseconds)&unix.POLLHUP == 0
}
