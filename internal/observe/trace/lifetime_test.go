//go:build linux && (amd64 || arm64)

package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ortbuild/internal/base/proc"
)

// role returns the command with which this program plays a part in a test.
func role(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, "role"}, args...)
}

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "role" {
		os.Exit(m.Run())
	}
	var err error
	switch name, args := os.Args[2], os.Args[3:]; name {
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "observer":
		err = playObserver(args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// report is what an observer in another process prints.
type report struct {
	Keeper       int
	Status       int
	Output       string
	Gaps         []Gap
	Unprivileged []string
}

// playObserver observes a command. When that is about to write a file named "kill", the
// observer is killed, with the call received and unanswered.
func playObserver(args []string) error {
	var (
		r      report
		output strings.Builder
	)
	if Available() == nil {
		keeper, _ := sharedKeeper()
		r.Keeper = keeper.pid
	}
	spec := proc.Spec{Args: args, Stdout: &output}
	if r.Keeper != 0 {
		spec.Env = append(os.Environ(), fmt.Sprint("KEEPER=", r.Keeper))
	}
	exit, log, err := Run(context.Background(), spec, func(f File) {
		if filepath.Base(f.Path) == "kill" {
			_ = json.NewEncoder(os.Stdout).Encode(r)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	})
	if err != nil {
		return err
	}
	r.Status, r.Output, r.Gaps, r.Unprivileged = exit.Code, output.String(), log.Gaps, log.Unprivileged
	return json.NewEncoder(os.Stdout).Encode(r)
}

// runObserver returns once the observer has ended and nothing holds its output open.
func (s sandbox) runObserver(user *syscall.Credential, args []string) (r report) {
	s.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: user}
	output, failure := cmd.CombinedOutput()
	err := json.Unmarshal(output, &r)
	if err != nil {
		s.Fatalf("%v\n%s", failure, output)
	}
	return r
}

func (s sandbox) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("still waiting for", what)
		}
	}
}

func (s sandbox) awaitFile(name, content string) {
	s.Helper()
	s.await(name, func() bool {
		data, _ := os.ReadFile(s.path(name))
		return string(data) == content
	})
}

func isKeeper(pid int) bool {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return string(name) == keeperName+"\x00"
}

func (s sandbox) awaitEndOfKeeper(r report) {
	s.Helper()
	if r.Keeper == 0 {
		s.Fatal("there was no keeper:", r.Gaps)
	}
	s.await("the keeper to end", func() bool { return !isKeeper(r.Keeper) })
}

func TestKeeperEndsWithTheObserver(t *testing.T) {
	s := newSandbox(t, "")
	s.awaitEndOfKeeper(s.runObserver(nil, role("observer", "true")))
}

// daemon copies a file once it is there. It gives up when the sandbox has gone.
const daemon = `(while test -e alive && ! test -e request; do sleep 0.02; done; cat request >answer) >/dev/null 2>&1 &`

func TestDaemonOutlivesTheCommand(t *testing.T) {
	s := newSandbox(t, "touch alive")
	log, _ := s.observe(0, nil, "sh", "-c", daemon)
	if !slices.Equal(gapKinds(log), []GapKind{StillRunning}) {
		t.Errorf("gaps: %v", log.Gaps)
	}
	s.unobserved("sh", "-c", "printf 42 >t; mv t request")
	s.awaitFile("answer", "42")
}

func TestDaemonThatKeepsTheOutputOpenIsLeftBehind(t *testing.T) {
	s := newSandbox(t, "touch alive")
	log, output := s.observe(0, nil, "sh", "-c", "(while test -e alive; do sleep 0.5; done) & printf 42")
	if output != "42" || !slices.Equal(gapKinds(log), []GapKind{StillRunning}) {
		t.Errorf("output %q, gaps %v", output, log.Gaps)
	}
}

func TestDaemonOutlivesTheObserver(t *testing.T) {
	s := newSandbox(t, "touch alive")
	r := s.runObserver(nil, role("observer", "sh", "-c", daemon))
	if !isKeeper(r.Keeper) {
		t.Fatal("the keeper has gone before the daemon")
	}
	s.unobserved("sh", "-c", "printf 42 >t; mv t request")
	s.awaitFile("answer", "42")
	s.awaitEndOfKeeper(r)
}

func TestObserverIsKilled(t *testing.T) {
	s := newSandbox(t, "")
	r := s.runObserver(nil, role("observer", "sh", "-c", "sleep 600 & setsid sh -c 'printf 42 >kill; cat kill >answer' & exec sleep 600"))
	s.awaitFile("answer", "42")
	s.awaitEndOfKeeper(r) // so all of the command but its daemon has been ended too
}

func TestCommandCleansUpButWritesNoMoreOnceTheObserverIsKilled(t *testing.T) {
	s := newSandbox(t, "touch half")
	r := s.runObserver(nil, role("observer", "sh", "-c", "trap '' TERM; (printf 42 >kill); rm half; mkdir folder; printf 42 >late"))
	s.awaitEndOfKeeper(r)
	for _, name := range []string{"kill", "half", "folder", "late"} {
		if lstat(s.path(name)) != nil {
			t.Errorf("%s is there", name)
		}
	}
}

func TestKeeperIsKilled(t *testing.T) {
	s := newSandbox(t, "")
	r := s.runObserver(nil, role("observer", "sh", "-c", "kill -9 $KEEPER; printf 42 >a; cat a"))
	if r.Status != 0 || r.Output != "42" {
		t.Errorf("%+v", r)
	}
	s.awaitEndOfKeeper(r)
}

func TestNestedObserverRunsItsCommandForTheOuterToSee(t *testing.T) {
	s := newSandbox(t, "printf 42 >a")
	log, output := s.observe(0, nil, role("observer", "cat", "a")...)
	s.expect(log, "a: read")
	var r report
	err := json.Unmarshal([]byte(output), &r)
	if err != nil || r.Output != "42" || r.Keeper != 0 || len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].String(), "itself being observed") {
		t.Error(output)
	}
}

func TestSwitchedOff(t *testing.T) {
	s := newSandbox(t, "printf 42 >a")
	t.Setenv("ORTBUILD_OBSERVE", "off")
	log, output := s.observe(0, nil, "cat", "a")
	if output != "42" || len(log.Files) > 0 || !slices.Equal(gapKinds(log), []GapKind{Unobserved}) {
		t.Errorf("%q, %+v", output, log)
	}
}

func TestOrdinaryUserAndSetuidProgram(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can play two users")
	}
	s := newSandbox(t, fmt.Sprintf(`chmod 755 . ..; cp %q observer; cp "$(command -v id)" id; chmod 755 observer
		cp id plain-id; chmod 755 plain-id; chown 65533 id; chmod 4755 id`, role()[0]))
	user := &syscall.Credential{Uid: 65534, Gid: 65534}
	r := s.runObserver(user, []string{s.path("observer"), "role", "observer", "./plain-id", "-u"})
	if r.Output != "65534\n" || len(r.Gaps)+len(r.Unprivileged) > 0 {
		t.Errorf("%+v", r)
	}
	r = s.runObserver(user, []string{s.path("observer"), "role", "observer", "/bin/sh", "-c", "./id -u"})
	if r.Output != "65534\n" || !slices.Equal(r.Unprivileged, []string{s.path("id")}) {
		t.Errorf("%+v", r)
	}
}
