package finders

import (
	"cmp"
	"strings"

	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/modules/kit"
)

// mpiTrial builds programs that use MPI. They hold their answers as text, so that a cross build need not run them.
type mpiTrial struct {
	s        *kit.Script
	language string
	options  []string // of try_compile
}

// fortranBindings has each of the ways in which Fortran can use MPI, and its statement.
var fortranBindings = [...][2]string{{"F77_HEADER", "include 'mpif.h'"}, {"F90_MODULE", "use mpi"}, {"F08_MODULE", "use mpi_f08"}}

func (t mpiTrial) extension() string {
	return map[string]string{"C": ".c", "CXX": ".cpp", "Fortran": ".f90"}[t.language]
}

// build returns a program's bytes, or "" if it does not compile and link.
func (t mpiTrial) build(text string) string {
	if t.s.Failed() {
		return ""
	}
	result, err := languages.TrySource(t.s.Interp, languages.Source{
		Language: t.language, Extension: t.extension(), Text: text, KeepProduct: true, Options: t.options,
	})
	t.s.Fail(err)
	if err != nil || !result.Built {
		return ""
	}
	return string(result.Product)
}

// version returns that of the standard, or "" if MPI does not work. For Fortran it notes which bindings do.
func (t mpiTrial) version() (version string) {
	const pattern = `<mpi ([0-9.]{3})`
	if t.language != "Fortran" {
		return kit.Capture(t.build(`#include <mpi.h>
char version[] = {'<', 'm', 'p', 'i', ' ', '0' + MPI_VERSION, '.', '0' + MPI_SUBVERSION, 0};
int main(int count, char **words) { words[0] = version; MPI_Init(&count, &words); return MPI_Finalize(); }
`), pattern)
	}
	for _, binding := range fortranBindings {
		found := kit.Capture(t.build(binding[1]+`
character(*), parameter :: version = '<mpi ' // achar(48 + MPI_VERSION) // '.' // achar(48 + MPI_SUBVERSION)
integer status
call MPI_Init(status)
print *, version
end
`), pattern)
		t.s.SetBool("MPI_Fortran_HAVE_"+binding[0], found != "")
		version = cmp.Or(version, found)
	}
	return version
}

// describe answers the further questions about an MPI that works.
func (t mpiTrial) describe() {
	s := t.s
	if t.language == "CXX" && !s.Truthy("MPI_CXX_SKIP_MPICXX") {
		s.SetBool("MPI_MPICXX_FOUND", t.build("#include <mpi.h>\nint main() { MPI::Init(); MPI::Finalize(); }\n") != "")
	}
	statement := ""
	for _, binding := range fortranBindings {
		if t.language != "Fortran" || !s.Truthy("MPI_Fortran_HAVE_"+binding[0]) {
			continue
		}
		statement = binding[1]
		if s.Truthy("MPI_DETERMINE_Fortran_CAPABILITIES") {
			answers := t.build(statement + `
character(*), parameter :: first = '<subarrays ' // merge('y', 'n', MPI_SUBARRAYS_SUPPORTED)
character(*), parameter :: second = '<protects ' // merge('y', 'n', MPI_ASYNC_PROTECTS_NONBLOCKING)
print *, first, second
end
`)
			s.SetBool("MPI_Fortran_"+binding[0]+"_SUBARRAYS", strings.Contains(answers, "<subarrays y"))
			s.SetBool("MPI_Fortran_"+binding[0]+"_ASYNCPROT", strings.Contains(answers, "<protects y"))
		}
	}
	if s.Truthy("MPI_DETERMINE_LIBRARY_VERSION") {
		s.Set("MPI_"+t.language+"_LIBRARY_VERSION_STRING", t.libraryVersion(statement))
	}
}

// libraryVersion runs a program, since only the library knows its own version. Fortran's begins with statement.
func (t mpiTrial) libraryVersion(statement string) string {
	text := `#include <mpi.h>
#include <stdio.h>
int main(void) { char text[MPI_MAX_LIBRARY_VERSION_STRING]; int size; MPI_Get_library_version(text, &size); return puts(text) < 0; }
`
	if t.language == "Fortran" {
		text = statement + `
character(MPI_MAX_LIBRARY_VERSION_STRING) text
integer size, status
call MPI_Get_library_version(text, size, status)
print *, text
end
`
	}
	result := "MPI_" + t.language + "_LIBRARY_VERSION"
	printed := t.s.Query("try_run", result+"_RAN", result+"_BUILT", "SOURCE_FROM_CONTENT", "version"+t.extension(), text,
		"NO_CACHE", "RUN_OUTPUT_VARIABLE", kit.Answer, t.options)
	return cmp.Or(strings.Trim(printed, " \n\x00"), "NOTFOUND")
}
