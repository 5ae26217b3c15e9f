package support

import (
	"cmp"

	"ortbuild/internal/cmake/modules/kit"
)

func processorCountModule(s *kit.Script) {
	s.Function("ProcessorCount", 1, func(s *kit.Script, args []string) {
		// Asking the host first also makes the count an input of configuring, which a program's own system call does not.
		usable := s.Query("cmake_host_system_information", "RESULT", kit.Answer, "QUERY", "NUMBER_OF_LOGICAL_CORES")
		s.Set(args[0], cmp.Or(countByProgram(s), usable))
	})
}

// countByProgram returns what the system's tools say, or "". nproc also heeds OMP_NUM_THREADS, by which users limit nested builds.
func countByProgram(s *kit.Script) string {
	if s.Truthy("CMAKE_HOST_WIN32") {
		return ""
	}
	ask := func(program string, args ...string) string {
		if program == "" {
			return ""
		}
		return kit.Capture(s.Exec(program, args).Stdout, `^([0-9]+)$`)
	}
	sysctl := s.FindProgram("ProcessorCount_cmd_sysctl", "sysctl", "PATHS", "/usr/sbin", "/sbin")
	if s.Get("CMAKE_HOST_SYSTEM_NAME") != "Linux" {
		return ask(sysctl, "-n", "hw.ncpu")
	}
	return ask(s.FindProgram("ProcessorCount_cmd_nproc", "nproc"))
}
