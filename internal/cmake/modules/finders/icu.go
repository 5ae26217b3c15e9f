package finders

import (
	"path"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

func findICU(s *kit.Script) {
	roots := kit.Words("HINTS", s.Get("ICU_ROOT"), "ENV", "ICU_ROOT", "PATH_SUFFIXES")
	include := s.FindPath("ICU_INCLUDE_DIR", "unicode/utypes.h", roots, "include")
	version := kit.Macro(s.Read(include+"/unicode/uvernum.h"), "U_ICU_VERSION")
	s.Set("ICU_VERSION", version)
	for tool := range strings.FieldsSeq("gencnval icuinfo genbrk icu-config genrb gendict derb pkgdata uconv gencfu makeconv " +
		"gennorm2 genccode gensprep icupkg gencmn") {
		s.FindProgram("ICU_"+strings.ToUpper(tool)+"_EXECUTABLE", tool, roots, "bin", "sbin")
	}
	data := kit.Each(path.Join("lib", s.Get("CMAKE_LIBRARY_ARCHITECTURE"), "icu")+"/", []string{version, "current"})
	for _, file := range []string{"Makefile.inc", "pkgdata.inc"} {
		variable := "ICU_" + strings.ToUpper(value.CIdentifier(file))
		s.Run("find_file", variable, file, "HINTS", kit.Capture(include, `^(.+)/include`), "PATH_SUFFIXES", data, "lib64/icu/"+version, "lib/icu/"+version)
		s.Advance(variable)
	}
	var libraries []string
	for _, component := range s.List("ICU_FIND_COMPONENTS") {
		base := "ICU_" + strings.ToUpper(component)
		files := "icu" + component + map[string]string{"data": " icudt", "dt": " icudata", "i18n": " icuin", "in": " icui18n"}[component]
		s.FindLibrary(base+"_LIBRARY_RELEASE", files, roots, "lib64", "lib")
		s.FindLibrary(base+"_LIBRARY_DEBUG", strings.ReplaceAll(files, " ", "d ")+"d", roots, "lib64", "lib")
		s.SelectConfigurations(base)
		found := s.Truthy(base + "_LIBRARY")
		state := map[bool]string{false: "OFF", true: "ON"}[found]
		s.Set("ICU_"+component+"_FOUND", state)
		s.Set(base+"_FOUND", state)
		if !found || include == "" {
			continue
		}
		libraries = append(libraries, s.Get(base+"_LIBRARY"))
		target := kit.Imported{Name: "ICU::" + component, Variable: base + "_LIBRARY", Includes: include, Language: "CXX"}
		if component == "uc" {
			target.Links = s.Get("CMAKE_DL_LIBS")
		}
		s.Import(target)
	}
	s.SetList("ICU_LIBRARY", libraries)
	if s.Conclude(kit.Verdict{Name: "ICU", Required: []string{"ICU_INCLUDE_DIR", "ICU_LIBRARY"}, Version: version, Components: true}) {
		s.Set("ICU_INCLUDE_DIRS", include)
		s.SetList("ICU_LIBRARIES", libraries)
	}
}
