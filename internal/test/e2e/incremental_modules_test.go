//go:build unix

package e2e

import (
	"fmt"

	"ortbuild/internal/test/testenv"
)

// This is TestIncrementalEqualsClean's project of Fortran and C++ modules, which change, move and come to need each other.

const modulesLists = `cmake_minimum_required(VERSION 3.28)
project(subject CXX Fortran)
set(CMAKE_CXX_STANDARD 20)
add_library(numbers one.f90 two.F90 body.f90)
set_target_properties(numbers PROPERTIES Fortran_MODULE_DIRECTORY mods)
target_include_directories(numbers PUBLIC ${CMAKE_BINARY_DIR}/mods first last)
add_executable(sum sum.f90)
target_link_libraries(sum numbers)
add_library(words)
target_sources(words PUBLIC FILE_SET CXX_MODULES FILES one.cppm two.cppm)
add_executable(app main.cc)
target_link_libraries(app words)
`

func (s *subject) startModules() {
	testenv.Need(s.T, "gfortran")
	s.env, s.change = []string{"CXX=" + testenv.Need(s.T, "clang++-19")}, s.changeModules
	s.write("CMakeLists.txt", modulesLists)
	s.write("sum.f90", "use a\ninclude 'step.inc'\nprint *, ka + f() + step\nend\n")
	s.write("last/step.inc", "integer, parameter :: step = 1\n")
	s.write("main.cc", "import a;\nint main() { return ka; }\n")
	s.writeSubmodule()
	s.writeFortranPair()
	s.writeCXXPair()
}

// pair returns two sources in either order, and the name of the module that the first uses and the second provides.
func (s *subject) pair(one, two string) (upper, lower, name string) {
	if s.IntN(2) == 0 {
		one, two = two, one
	}
	return one, two, s.pick("b", "c")
}

func (s *subject) writeFortranPair() {
	upper, lower, name := s.pair("one.f90", "two.F90")
	s.write(upper, fmt.Sprintf("module a\n%s\ninteger, parameter :: ka = k\ninterface\nmodule integer function f()\nend function\nend interface\nend\n",
		s.pick("use "+name, "integer, parameter :: k = 7")))
	s.write(lower, fmt.Sprintf("module %s\ninteger, parameter :: k = %d\nend\n", name, s.IntN(3)))
}

func (s *subject) writeSubmodule() {
	s.write("body.f90", fmt.Sprintf("submodule (a) %s\ncontains\nmodule procedure f\nf = ka + %d\nend procedure\nend\n", s.pick("x", "y"), s.IntN(3)))
}

func (s *subject) writeCXXPair() {
	upper, lower, name := s.pair("one.cppm", "two.cppm")
	s.write(upper, fmt.Sprintf("export module a;\n%s\nexport constexpr int ka = k;\n", s.pick("import "+name+";", "constexpr int k = 7;")))
	s.write(lower, fmt.Sprintf("export module %s;\nexport constexpr int k = %d;\n", name, s.IntN(3)))
}

func (s *subject) changeModules() {
	switch s.IntN(7) {
	case 0, 1:
		s.writeFortranPair()
	case 2, 3:
		s.writeCXXPair()
	case 4:
		s.writeSubmodule()
	case 5:
		s.toggle("first/step.inc", func() {
			s.write("first/step.inc", s.pick("integer, parameter :: step = 2\n", "integer, parameter :: step = 3\n"))
		})
	default:
		s.toggleDefine("CMAKE_BUILD_TYPE", "Debug")
	}
}
