package finders

import (
	"strings"

	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/modules/kit"
)

// openACCProgram spells the date of the specification into its own binary.
const openACCProgram = `#define QUOTED(text) #text
#define EXPANDED(macro) QUOTED(macro)
static const char date[] = "<openacc " EXPANDED(_OPENACC) ">";
int main(int count, char **words) { return date[count]; }
`

const openACCInFortran = `#define DIGIT(place) achar(48 + mod(_OPENACC / place, 10))
character(*), parameter :: year = DIGIT(100000) // DIGIT(10000) &
  // DIGIT(1000) // DIGIT(100)
print *, '<openacc ' // year // DIGIT(10) // DIGIT(1)
end
`

// findOpenACC knows GCC, the one compiler with OpenACC that ortbuild identifies.
func findOpenACC(s *kit.Script) {
	found := false
	for _, language := range []string{"C", "CXX", "Fortran"} {
		found = s.Enabled(language) && findOpenACCFor(s, language) || found
	}
	s.SetBool("OpenACC_FOUND", found)
	if !found {
		s.Conclude(kit.Verdict{Name: "OpenACC", Required: []string{"OpenACC_FOUND"}, Hint: "use GCC, or set OpenACC_<LANG>_FLAGS"})
	}
}

func findOpenACCFor(s *kit.Script, language string) bool {
	prefix := "OpenACC_" + language + "_"
	flags := s.Get(prefix + "FLAGS")
	if flags == "" && s.Get("CMAKE_"+language+"_COMPILER_ID") == "GNU" {
		flags = strings.Join(kit.Words("-fopenacc", kit.Each("-foffload=", s.List("OpenACC_ACCEL_TARGET"))), " ")
	}
	source := languages.Source{Language: language, Text: openACCProgram, KeepProduct: true, Options: []string{"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS=" + flags}}
	if language == "Fortran" {
		source.Text, source.Extension = openACCInFortran, ".F90"
	}
	result, err := languages.TrySource(s.Interp, source)
	s.Fail(err)
	if err != nil {
		return false
	}
	date := kit.Capture(string(result.Product), `<openacc ([0-9]+)`)
	s.Set(prefix+"SPEC_DATE", date)
	version := map[string]string{"201111": "1.0", "201306": "2.0", "201308": "2.0", "201510": "2.5"}[date]
	if !concludeLanguage(s, "OpenACC", language, version, prefix+"SPEC_DATE") {
		return false
	}
	s.Set(prefix+"FLAGS", flags)
	s.SetList(prefix+"OPTIONS", strings.Fields(flags))
	options := "$<$<COMPILE_LANGUAGE:" + language + ">:SHELL:" + flags + ">"
	s.Import(kit.Imported{Name: "OpenACC::OpenACC_" + language, Options: options, LinkOptions: options})
	return true
}
