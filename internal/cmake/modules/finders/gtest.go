package finders

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func findGTest(s *kit.Script) {
	s.Include("GoogleTest")
	libraries, main := "GTest::gtest", "GTest::gtest_main"
	if !fromConfig(s, "GTest") {
		if !findGTestFiles(s) {
			return
		}
		libraries, main = s.Get("GTEST_LIBRARY"), s.Get("GTEST_MAIN_LIBRARY")
	}
	s.Set("GTEST_LIBRARIES", libraries)
	s.Set("GTEST_MAIN_LIBRARIES", main)
	s.SetList("GTEST_BOTH_LIBRARIES", libraries, main)
	s.Import(kit.Imported{Name: "GTest::GTest", Links: "GTest::gtest"})
	s.Import(kit.Imported{Name: "GTest::Main", Links: "GTest::gtest_main"})
}

// findGTestFiles serves an installation that has no config file.
func findGTestFiles(s *kit.Script) bool {
	roots := kit.Words("HINTS", "ENV", "GTEST_ROOT", s.Get("GTEST_ROOT"), "PATH_SUFFIXES")
	include := s.FindPath("GTEST_INCLUDE_DIR", "gtest/gtest.h", roots, "include")
	parts := [][2]string{{"gtest", "Threads::Threads"}, {"gtest_main", "GTest::gtest"}, {"gmock", "GTest::gtest"}, {"gmock_main", "GTest::gmock"}}
	for _, part := range parts {
		s.FindLibrary(strings.ToUpper(part[0])+"_LIBRARY", part[0], roots, "lib")
		s.FindLibrary(strings.ToUpper(part[0])+"_LIBRARY_DEBUG", part[0]+"d", roots, "lib")
	}
	if !s.Conclude(kit.Verdict{Name: "GTest", Required: []string{"GTEST_LIBRARY", "GTEST_INCLUDE_DIR", "GTEST_MAIN_LIBRARY"}}) {
		return false
	}
	s.Set("GTEST_INCLUDE_DIRS", include)
	s.Run("find_package", "Threads", "QUIET")
	for _, part := range parts {
		if variable := strings.ToUpper(part[0]) + "_LIBRARY"; s.Truthy(variable) {
			s.Import(kit.Imported{Name: "GTest::" + part[0], Location: s.Get(variable), Language: "CXX", Includes: include, Links: part[1]})
			s.SetProperties("GTest::"+part[0], "IMPORTED_LOCATION_DEBUG", s.Found(variable+"_DEBUG"))
		}
	}
	return true
}
