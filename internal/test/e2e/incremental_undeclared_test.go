//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// This is the part of TestIncrementalEqualsClean's project whose commands read and write more than they declare.

// undeclaredFolder is where they write, in the build folder.
const undeclaredFolder = "/loose/"

const undeclaredLists = `set(src ${CMAKE_SOURCE_DIR})
set(loose ${CMAKE_BINARY_DIR}/loose)

execute_process(COMMAND sh ${src}/ask.sh ${src} OUTPUT_VARIABLE asked COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${loose}/asked.h "${asked}")
file(COPY data DESTINATION ${loose}/copied)
include(FetchContent)
FetchContent_Declare(dep URL ${src}/dep PATCH_COMMAND sh ${src}/patch.sh ${src})
FetchContent_MakeAvailable(dep)

add_custom_command(OUTPUT loose/index.h DEPENDS generate.sh COMMAND sh ${src}/generate.sh ${src} WORKING_DIRECTORY ${loose})
add_custom_command(OUTPUT loose/joined.h DEPENDS loose/index.h COMMAND sh -c "cat parts/* > joined.h" WORKING_DIRECTORY ${loose} VERBATIM)
add_custom_command(OUTPUT loose/tree.h COMMAND ${CMAKE_COMMAND} -E copy_directory_if_different ${src}/data tree COMMAND touch tree.h WORKING_DIRECTORY ${loose})
add_custom_command(OUTPUT loose/note.h DEPENDS version.txt COMMAND cp ${src}/version.txt note.h WORKING_DIRECTORY ${loose})
add_custom_target(loose_files ALL DEPENDS loose/joined.h loose/tree.h loose/note.h)

configure_file(version.h.in loose/signed.h)
add_dependencies(app loose_files)
if(NOT UNSIGNED)
  add_custom_command(TARGET app POST_BUILD COMMAND sh ${src}/sign.sh ${src} WORKING_DIRECTORY ${loose})
endif()
if(WRAPPED)
  set_target_properties(part PROPERTIES C_COMPILER_LAUNCHER "sh;${src}/wrap.sh;${src}")
endif()
`

func (s *subject) addUndeclared() {
	for _, file := range [][2]string{
		{"undeclared.cmake", undeclaredLists},
		{"ask.sh", `. "$1/imports/ask.sh"; echo $value`},
		{"patch.sh", `. "$1/imports/patch.sh"; echo $value $FLAVOUR >> dep.h`},
		{"generate.sh", `. "$1/imports/generate.sh"; mkdir parts 2>/dev/null; for n in 0 $value; do echo $n $FLAVOUR > parts/$n.h; done; echo fixed > index.h`},
		{"sign.sh", `. "$1/imports/sign.sh"; echo $value >> note.h; echo $value >> signed.h; cp ../app app`},
		{"wrap.sh", `. "$1/imports/wrap.sh"; shift; exec "$@" -O$value $WRAPPER_FLAGS`},
		{"dep/dep.h", "pristine\n"},
		{"data/always.h", "1"},
	} {
		s.write(file[0], file[1])
	}
	for _, name := range importers {
		s.writeImport(name)
	}
}

var importers = []string{"ask", "patch", "generate", "sign", "wrap"}

func (s *subject) writeImport(name string) {
	s.write("imports/"+name+".sh", fmt.Sprintf("value=%d\n", s.IntN(3)))
}

func (s *subject) changeUndeclared() {
	switch s.IntN(8) {
	case 0, 1, 2:
		s.writeImport(s.pick(importers...))
	case 3:
		name := s.pick("data/one.h", "data/deep/two.h")
		s.toggle(name, func() { s.write(name, s.pick("1", "2")) })
	case 4:
		name := s.pick("main.c", "generate.sh", "version.txt", "version.h.in", "last/a.h", "CMakeLists.txt", "imports/sign.sh")
		s.check(os.Chtimes(filepath.Join(s.src, name), time.Time{}, time.Now()))
		s.tell("touch %s", name)
	case 5:
		s.env = []string{s.pick("FLAVOUR=", "FLAVOUR=sweet"), s.pick("WRAPPER_FLAGS=", "WRAPPER_FLAGS=-fno-ident"), s.pick("IDLE=", "IDLE=1")}
		s.tell("environment %v", s.env)
	default:
		s.toggleDefine(s.pick("WRAPPED", "WRAPPED", "UNSIGNED"), "ON")
	}
}
