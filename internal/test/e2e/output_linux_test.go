package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/upstream"
)

// Wherever a command's output goes, ortbuild takes less memory than that output has bytes.
func TestOutputTakesBoundedMemory(t *testing.T) {
	t.Parallel()
	const size = 150_000_000
	const flood = `sh -c "yes 0123456789012345678901234567890123456789 | head -c 150000000 && echo wrong && yes | head -c 9000000"`
	const external = `ExternalProject_Add(e SOURCE_DIR ${CMAKE_SOURCE_DIR} CONFIGURE_COMMAND "" INSTALL_COMMAND "" `
	timer := testenv.Need(t, "time") // a child of this process would count this process's memory too
	for name, c := range map[string]struct {
		code, whole string
		fails       bool
	}{
		"build": {code: "add_custom_target(t ALL COMMAND " + flood + " VERBATIM)"},
		"file":  {code: "execute_process(COMMAND " + flood + " OUTPUT_FILE ${CMAKE_BINARY_DIR}/log)", whole: "b/log"},
		"log":   {code: external + "LOG_BUILD ON BUILD_COMMAND " + flood + ")", whole: "b/e-prefix/src/e-stamp/e-build-out.log"},
		"patch": {code: "FetchContent_Declare(d URL ${CMAKE_SOURCE_DIR}/d.tgz PATCH_COMMAND " + flood + ")\nFetchContent_MakeAvailable(d)"},
		"test":  {code: "add_test(NAME loud COMMAND " + flood + ")\nset_tests_properties(loud PROPERTIES FAIL_REGULAR_EXPRESSION wrong.y)", fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("d.tgz", string(upstream.Tarball(upstream.Files{"file": ""})))
			w.write("CMakeLists.txt", fetchingProject+"enable_testing()\nadd_test(NAME quiet COMMAND true)\n"+c.code+"\n")
			command := w.command("-q", "-f", "%M", "-o", "peak", w.binary, "test", "-S", ".", "-B", "b")
			command.Path = timer
			if err := command.Run(); (err != nil) != c.fails {
				t.Errorf("it ended with %v", err)
			}
			if kilobytes, err := strconv.Atoi(strings.TrimSpace(w.read("peak"))); err != nil || kilobytes*1024 > size {
				t.Errorf("it took %d kB: %v", kilobytes, err)
			}
			if info, err := os.Stat(w.path(c.whole)); c.whole != "" && (err != nil || info.Size() != size+9_000_006) {
				t.Errorf("%s is not whole: %v", c.whole, err)
			}
			if said := w.run("configure", "-B", "b"); strings.Contains(said, "configuring again") {
				t.Error(said)
			}
			if left := w.holding("tmp", "ortbuild-output"); left != nil {
				t.Errorf("%v is left", left)
			}
		})
	}
}
