package support

import "ortbuild/internal/cmake/modules/kit"

func processorCountModule(s *kit.Script) {
	s.Function("ProcessorCount", 1, func(s *kit.Script, args []string) {
		s.Run("cmake_host_system_information", "RESULT", args[0], "QUERY", "NUMBER_OF_LOGICAL_CORES")
	})
}
