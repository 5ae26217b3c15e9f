package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Binary builds ortbuild into a folder of the test's and returns its path.
// ORTBUILD_TEST_BINARY names one that is built already, as `make test` does.
func Binary(t testing.TB) string {
	t.Helper()
	if built := os.Getenv("ORTBUILD_TEST_BINARY"); built != "" {
		return built
	}
	binary := filepath.Join(t.TempDir(), executable("ortbuild"))
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "ortbuild").CombinedOutput(); err != nil {
		t.Fatalf("building ortbuild: %v\n%s", err, output)
	}
	return binary
}

// Programs returns a folder in which the real binary is ortbuild, cmake, ctest and cpack.
func Programs(t testing.TB) string {
	t.Helper()
	binary, dir := Binary(t), t.TempDir()
	for _, name := range []string{"ortbuild", "cmake", "ctest", "cpack"} {
		if err := alias(binary, filepath.Join(dir, executable(name))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// alias gives a program another name. On Windows a link needs a privilege, so it makes a copy.
func alias(program, name string) error {
	if runtime.GOOS != "windows" {
		return os.Symlink(program, name)
	}
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o777)
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
