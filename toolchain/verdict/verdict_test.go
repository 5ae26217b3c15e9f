package verdict

import (
	"testing"

	"ortbuild/internal/base/proc"
)

func TestFailuresAreToldApart(t *testing.T) {
	for want, outputs := range map[string][]string{
		"fault": {
			"cc: fatal error: Killed signal terminated program cc1\ncompilation terminated.\n",
			"cc: internal compiler error: CPU time limit exceeded signal terminated program cc1\n",
			"collect2: fatal error: ld terminated with signal 25 [File size limit exceeded]\n",
			"clang: error: unable to execute command: Segmentation fault\n",
			"nvcc error   : 'cicc' died due to signal 11 (Invalid memory reference)\n",
			"a.c:3:1: error: expected ';'\nTerminated\n",
			"a.c:3:1: internal compiler error: in fold, at fold.cc:1\n",
			"a.c:1:10: fatal error: /usr/include/stdio.h: Too many open files\n",
			"a.s: Fatal error: can't write 4 bytes to section .text of a.o: 'No space left on device'\n",
			"cc1: out of memory allocating 65536 bytes\n",
			"a.c(1): fatal error C1060: compiler is out of heap space\r\n",
		},
		"refusal": {
			"a.c:1:10: fatal error: gone.h: No such file or directory\ncompilation terminated.\n",
			"\x1b[01m\x1b[Ka.c:1:2:\x1b[m\x1b[K \x1b[01;31m\x1b[Kerror: \x1b[m\x1b[K#error Out of memory\n",
			"a.c:1:1: error: unknown type name 'Killed'\nKilled x;\n^\n",
			"ld: a.o: in function `f(std::bad_alloc)':\na.c:(.text+0x5): undefined reference to `signal'\n",
			"cc: error: unrecognized command-line option '-fodd'\n",
			"nvcc fatal   : Unknown option '-fodd'\n",
			"a.cu(2): error: identifier \"x\" is undefined\n",
			"C:\\a.c(1): fatal error C1083: Cannot open include file: 'gone.h': No such file or directory\r\n",
		},
		"neither": {
			"",
			"a.c:1:1: warning: unused variable\n",
			"cc1: warning: command-line option '-fodd' is valid for C++\n",
			"a.c:1:10: fatal error: /opt/x.h: Permission denied\n",
			"clang: error: unable to make temporary file: No such file or directory\n",
		},
	} {
		for _, printed := range outputs {
			run, got := Run{Args: []string{"cc", "-fodd"}, Exit: proc.Exit{Code: 1}, Printed: printed}, "neither"
			if run.Fault() != "" {
				got = "fault"
			} else if run.Refused() {
				got = "refusal"
			}
			if got != want {
				t.Errorf("%q is taken for %s, not %s", printed, got, want)
			}
		}
	}
}
