package support

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func fileDependenciesModule(command string) func(*kit.Script) {
	return func(s *kit.Script) {
		s.Function(command, 1, func(s *kit.Script, args []string) {
			s.Run("set_property", "SOURCE", args[0], "APPEND", "PROPERTY", "OBJECT_DEPENDS", kit.Expand(args[1:]))
		})
	}
}

func systemInformationModule(s *kit.Script) {
	for name := range strings.FieldsSeq("SYSTEM SYSTEM_NAME SYSTEM_VERSION SYSTEM_PROCESSOR C_COMPILER CXX_COMPILER C_FLAGS CXX_FLAGS " +
		"SHARED_LIBRARY_PREFIX SHARED_LIBRARY_SUFFIX STATIC_LIBRARY_PREFIX STATIC_LIBRARY_SUFFIX DL_LIBS") {
		s.Run("message", "CMAKE_"+name+" is "+s.Get("CMAKE_"+name))
	}
}

// fortranSubdirectoryModule adds the folder as any other. Building it with MinGW beside Visual C++ is refused.
func fortranSubdirectoryModule(s *kit.Script) {
	s.Include("CheckLanguage", "ExternalProject")
	s.Function("cmake_add_fortran_subdirectory", 1, func(s *kit.Script, args []string) {
		s.Run("check_language", "Fortran")
		if s.Truthy("MSVC") && !s.Truthy("CMAKE_Fortran_COMPILER") {
			s.Fail(s.Errorf("building %s with MinGW's gfortran beside Visual C++ is not supported", args[0]).
				WithHint("build the whole project with MinGW, or that folder by itself"))
		}
		s.Run("add_subdirectory", args[0])
	})
}

// compatibilityCModule answers the questions about C that CMake 1 asked for every project.
func compatibilityCModule(s *kit.Script) {
	if s.Truthy("CMAKE_SKIP_COMPATIBILITY_TESTS") {
		return
	}
	s.Include("TestBigEndian", "CheckTypeSize", "CheckIncludeFile", "CheckIncludeFiles")
	s.Run("test_big_endian", "CMAKE_WORDS_BIGENDIAN")
	for _, kind := range []string{"int", "long", "char", "short", "float", "double"} {
		s.Run("check_type_size", kind, "CMAKE_SIZEOF_"+strings.ToUpper(kind))
	}
	for _, header := range []string{"limits", "unistd", "pthread"} {
		s.Run("check_include_file", header+".h", "CMAKE_HAVE_"+strings.ToUpper(header)+"_H")
	}
	s.Run("check_include_files", "sys/types.h;sys/prctl.h", "CMAKE_HAVE_SYS_PRCTL_H")
	s.Run("find_package", "X11")
	s.Run("find_package", "Threads")
	for old, name := range map[string]string{
		"HAS_X": "X11_FOUND", "X_CFLAGS": "CMAKE_X_CFLAGS", "X_LIBS": "X11_LIBRARIES", "THREAD_LIBS": "CMAKE_THREAD_LIBS_INIT",
		"USE_PTHREADS": "CMAKE_USE_PTHREADS_INIT", "USE_WIN32_THREADS": "CMAKE_USE_WIN32_THREADS_INIT", "HP_PTHREADS": "CMAKE_HP_PTHREADS_INIT",
	} {
		s.Set("CMAKE_"+old, s.Get(name))
	}
}

func compatibilityCXXModule(s *kit.Script) {
	if !s.Truthy("CMAKE_SKIP_COMPATIBILITY_TESTS") {
		s.Include("TestForANSIStreamHeaders", "CheckIncludeFileCXX", "TestForSTDNamespace", "TestForANSIForScope", "TestForSSTREAM")
	}
}

// usePkgConfigModule is the module from before FindPkgConfig.
func usePkgConfigModule(s *kit.Script) {
	s.FindProgram("PKGCONFIG_EXECUTABLE", "pkg-config")
	s.Function("pkgconfig", 5, func(s *kit.Script, args []string) {
		for i, question := range []string{"--variable=includedir", "--variable=libdir", "--libs", "--cflags"} {
			s.Set(args[1+i], s.Exec(s.Get("PKGCONFIG_EXECUTABLE"), args[0], question).Stdout)
		}
	})
}
