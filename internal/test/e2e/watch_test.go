package e2e

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ortbuild/internal/test/testenv"
)

func TestWatchFollowsTheInputs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("ends the watch with a signal")
	}
	t.Parallel()
	work := t.TempDir()
	write := func(name, text string) {
		t.Helper()
		if err := saveAtOnce(filepath.Join(work, name), filepath.Join(work, "draft"), text); err != nil {
			t.Fatal(err)
		}
	}
	const lists = "cmake_minimum_required(VERSION 3.24)\nproject(p C)\nfile(GLOB_RECURSE all code/*.c)\nadd_executable(app ${all})\n" +
		"target_include_directories(app PRIVATE ../outside)\n"
	write("src/CMakeLists.txt", lists)
	write("outside/word.h", "#define WORD \"first\"\n")
	// The program writes among the sources, and ends only when it is made to.
	write("src/code/app.c", `#include <stdio.h>
#include <unistd.h>
#include "word.h"
int main(int argc, char **argv) { fclose(fopen("log.txt", "w")); printf("ran %s %s\n", WORD, argv[1]); fflush(stdout); pause(); }
`)
	command := exec.Command(testenv.Binary(t), "watch", "run", "app", "--", "given")
	command.Dir, command.Env = filepath.Join(work, "src"), append(os.Environ(), "ORTBUILD_CACHE_DIR="+filepath.Join(work, "store"))
	output, err := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = command.Process.Signal(os.Interrupt) }
	defer time.AfterFunc(time.Minute, stop).Stop()
	defer func() {
		stop()
		_ = command.Wait()
		if command.ProcessState.ExitCode() != 130 {
			t.Errorf("an interrupt ended the watch with %v", command.ProcessState)
		}
	}()
	lines := bufio.NewScanner(output)
	// expect reads up to a line that has a text. No program may run on the way.
	expect := func(text string) {
		t.Helper()
		for lines.Scan() {
			t.Log(lines.Text())
			if strings.Contains(lines.Text(), text) {
				return
			} else if strings.HasPrefix(lines.Text(), "ran ") {
				break
			}
		}
		t.Fatalf("expected %q", text)
	}
	expect("ran first given")
	write("outside/word.h", "#error\n")
	expect("waiting for a change")
	write("outside/word.h", "#define WORD \"second\"\n")
	expect("ran second given")
	write("src/code/new/more.c", "#include \"more.h\"\n")
	expect("waiting for a change")
	write("src/code/new/more.h", "int more;\n")
	expect("ran second given")
	write("src/CMakeLists.txt", lists+"broken(\n")
	expect("waiting for a change")
	write("src/CMakeLists.txt", lists+"message(STATUS mended)\n")
	expect("mended")
	expect("ran second given")

	// A header that hides another counts. So do, outside the project's folder too, the far end of a link and what only configuring reads.
	write("common/settings.cmake", "")
	write("far/word.h", "#define WORD \"third\"\n")
	if err := os.Symlink("../../far/word.h", filepath.Join(work, "src/code/word.h")); err != nil {
		t.Fatal(err)
	}
	expect("ran third given")
	write("far/word.h", "#define WORD \"fourth\"\n")
	expect("ran fourth given")
	write("src/CMakeLists.txt", lists+"include(../common/settings.cmake)\n")
	expect("ran fourth given")
	write("extra/README", "")
	write("common/settings.cmake", "broken(\n")
	expect("waiting for a change")
	write("common/settings.cmake", "file(GLOB_RECURSE found ${CMAKE_SOURCE_DIR}/../extra/*.txt)\nmessage(STATUS \"found ${found}\")\n")
	expect("ran fourth given")
	write("extra/deep/new.txt", "")
	expect("new.txt")
}

// saveAtOnce writes a file that is never seen empty, since a watch rightly builds what a slow writer has
// left so far. A new one is made as draft. An old one is overwritten in place, with empty lines where it was longer.
func saveAtOnce(name, draft, text string) error {
	old, err := os.Stat(name)
	if err != nil {
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(draft, []byte(text), 0o666), os.Rename(draft, name))
	}
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text + strings.Repeat("\n", max(int(old.Size())-len(text), 0)))
	return errors.Join(err, file.Close())
}
