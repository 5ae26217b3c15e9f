//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/test/testenv/upstream"
)

const nobody = 65534

// unprivileged returns a function that runs ortbuild as the workspace's owner, who is not root.
func (w *workspace) unprivileged() func(args ...string) string {
	if os.Geteuid() != 0 {
		return w.run
	}
	w.check(filetree.CopyFile(w.binary, w.path("ortbuild"), 0o755))
	w.binary, w.env = w.path("ortbuild"), append(w.env, "HOME="+w.dir)
	w.check(os.Chmod(filepath.Dir(w.dir), 0o755))
	w.walk("", func(name string, _ fs.FileInfo) {
		w.check(os.Lchown(w.path(strings.TrimPrefix(name, w.dir)), nobody, nobody))
	})
	return func(args ...string) string {
		w.Helper()
		command := w.command(args...)
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return w.finish(command)
	}
}

// The tests here do not run in parallel: a program cannot be started while another test's child has it open for writing.

func TestBuildsWithAStoreThatCannotBeWritten(t *testing.T) {
	server := upstream.Serve(t)
	for _, version := range []string{"1", "2"} {
		server.Put(t, version+".tgz", upstream.Tarball(upstream.Files{"version": version}))
	}
	for _, closed := range []string{"store", "store/sources/trees"} {
		w := newWorkspace(t)
		w.write("CMakeLists.txt", fetchingProject+"FetchContent_Declare(d URL "+server.URL+"/${V}.tgz PATCH_COMMAND echo patched >> version)\nFetchContent_MakeAvailable(d)\n")
		run := w.unprivileged()
		run("-B", "first", "-DV=1")
		w.walk(closed, func(name string, info fs.FileInfo) {
			if info.IsDir() {
				w.check(os.Chmod(w.path(name), 0o555))
			}
		})
		t.Cleanup(func() { w.check(filetree.Remove(w.path("store"))) })

		run("-B", "stored", "-DV=1", "--offline")
		w.wantFile("stored/_deps/d-src/version", "1patched\n")
		run("-B", "fetched", "-DV=2")
		w.wantFile("fetched/_deps/d-src/version", "2patched\n")
	}
}

func TestRootLeavesTheUserAbleToBuild(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs to be run by root")
	}
	w := newWorkspace(t)
	w.write("input", "1")
	w.write("CMakeLists.txt", fetchingProject+`configure_file(input ${CMAKE_SOURCE_DIR}/configured)
add_custom_command(OUTPUT deep/made DEPENDS input COMMAND cp ${CMAKE_SOURCE_DIR}/input deep/made)
add_custom_target(make ALL DEPENDS deep/made)
install(FILES ${CMAKE_BINARY_DIR}/deep/made DESTINATION .)
`)
	run := w.unprivileged()
	run("configure", "-S", ".", "-B", "old")
	w.check(os.WriteFile(w.path("input"), []byte("2"), 0o666))
	for _, dir := range []string{"old", "new/b"} {
		sudo := w.command("install", "-S", ".", "-B", dir, "--prefix", t.TempDir())
		sudo.Env = append(sudo.Env, "SUDO_UID=65534")
		w.finish(sudo)
	}
	for _, dir := range []string{"old", "new", "store", "configured"} {
		w.walk(dir, func(name string, info fs.FileInfo) {
			if info.Sys().(*syscall.Stat_t).Uid != nobody {
				t.Errorf("%s is root's", name)
			}
		})
	}
	w.check(os.WriteFile(w.path("input"), []byte("3"), 0o666))
	run("-B", "old")
	w.wantFile("old/deep/made", "3")
}
