package nvcc

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

// getenvLogger allocates nothing, since an allocator may call it while it starts.
const getenvLogger = `#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
char *getenv(const char *name) {
  char line[300];
  size_t length = strlen(name);
  write(2, line, snprintf(line, sizeof line, "asks %.99s %.99s\n", program_invocation_short_name, name));
  for (char **entry = environ; entry && *entry; entry++)
    if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
  return NULL;
}
`

func TestVariablesAreThoseThatTheToolkitAsksFor(t *testing.T) {
	// These say where programs and temporary files are, are set by nvcc itself, or change only messages, logs and speed.
	harmless := strings.Fields(`PATH LD_LIBRARY_PATH PWD TMPDIR TMP TEMP TEMPDIR TOP _HERE_ _NVVM_BRANCH_ _SPACE_ _TARGET_DIR_ bar
		NOCOLOR EDG_SUPPRESS_ASSERTION_LINE_NUMBER AS_SECURE_LOG_FILE DUMP_KNOBS_TO_FILE MALLOC_CONF LIBNVVM_DISABLE_CONCURRENT_API
		LLVM_IGNORED_ENV_VAR OPENSSL_ia32cap`)
	for _, name := range []string{"nvcc", "nvcc-13"} {
		t.Run(name, func(t *testing.T) {
			compiler, err := filepath.EvalSymlinks(testenv.Need(t, name))
			if err != nil {
				t.Fatal(err)
			}
			script := `cc -shared -fPIC -xc - -o logger.so && echo '__global__ void k() {}' >k.cu && LD_PRELOAD=$PWD/logger.so "$0" -arch=sm_80 -dc k.cu`
			command := exec.Command("sh", "-c", script, compiler)
			command.Dir, command.Stdin = t.TempDir(), strings.NewReader(getenvLogger)
			output, err := command.CombinedOutput()
			if err != nil || !strings.Contains(string(output), "asks nvcc PTXAS_FLAGS") {
				t.Fatalf("%v\n%s", err, output)
			}
			for line := range strings.Lines(string(output)) {
				words := strings.Fields(line)
				if len(words) == 3 && words[0] == "asks" && slices.Contains([]string{"nvcc", "cudafe++", "cicc", "ptxas", "fatbinary"}, words[1]) &&
					!slices.Contains(Variables(), words[2]) && !slices.Contains(harmless, words[2]) {
					t.Errorf("%s reads %s, which is in no key", words[1], words[2])
				}
			}
		})
	}
}
