package finders

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/modules/kit"
)

// findBoost prefers the config file that Boost has installed since 1.70.
func findBoost(s *kit.Script) {
	if root := cmp.Or(s.Get("BOOST_ROOT"), s.Env("BOOST_ROOT")); root != "" && !s.Defined("Boost_ROOT") {
		s.Set("Boost_ROOT", root)
	}
	if !s.Truthy("Boost_NO_BOOST_CMAKE") && fromConfig(s, "Boost") {
		describeBoostConfig(s)
		return
	}
	roots := kit.Words(s.Get("BOOST_ROOT"), s.Get("BOOSTROOT"), "ENV", "BOOST_ROOT", "ENV", "BOOSTROOT")
	if s.Truthy("Boost_NO_SYSTEM_PATHS") {
		roots = append(roots, "NO_CMAKE_SYSTEM_PATH", "NO_SYSTEM_ENVIRONMENT_PATH")
	}
	include := s.FindPath("Boost_INCLUDE_DIR", "boost/config.hpp", "HINTS", s.Get("BOOST_INCLUDEDIR"), roots, "PATH_SUFFIXES", "include")
	version := describeBoostHeaders(s, include)
	var libraries, folders []string
	for _, component := range s.List("Boost_FIND_COMPONENTS") {
		base, file := "Boost_"+strings.ToUpper(component), ""
		preferringStatic(s, s.Truthy("Boost_USE_STATIC_LIBS"), func() {
			file = s.FindLibrary(base+"_LIBRARY_RELEASE", "boost_"+component+"-mt boost_"+component, "NAMES_PER_DIR",
				"HINTS", s.Get("BOOST_LIBRARYDIR"), roots, "PATH_SUFFIXES", "lib", "stage/lib")
		})
		s.SetBool("Boost_"+component+"_FOUND", file != "")
		s.SetBool(base+"_FOUND", file != "")
		if file != "" && include != "" {
			s.Set(base+"_LIBRARY", file)
			libraries, folders = append(libraries, file), append(folders, path.Dir(file))
			s.Import(kit.Imported{Name: "Boost::" + component, Location: file, Language: "CXX", Includes: include})
		}
	}
	s.SetList("Boost_LIBRARIES", libraries)
	s.SetList("Boost_LIBRARY_DIRS", distinct.Of(folders))
	if s.Conclude(kit.Verdict{Name: "Boost", Required: []string{"Boost_INCLUDE_DIR"}, Version: version, Components: true}) {
		s.Import(kit.Imported{Name: "Boost::headers", Includes: include})
		importBoostSettings(s)
	}
}

func importBoostSettings(s *kit.Script) {
	s.Import(kit.Imported{Name: "Boost::boost", Links: "Boost::headers"})
	for name, macro := range map[string]string{
		"diagnostic_definitions": "BOOST_LIB_DIAGNOSTIC", "disable_autolinking": "BOOST_ALL_NO_LIB", "dynamic_linking": "BOOST_ALL_DYN_LINK",
	} {
		if !s.Truthy("WIN32") {
			macro = ""
		}
		s.Import(kit.Imported{Name: "Boost::" + name, Definitions: macro})
	}
}

// describeBoostHeaders sets the variables that follow from boost/version.hpp, and returns the version.
func describeBoostHeaders(s *kit.Script, include string) string {
	header := s.Read(include + "/boost/version.hpp")
	packed, err := strconv.Atoi(kit.Macro(header, "BOOST_VERSION"))
	if err != nil {
		return ""
	}
	version := fmt.Sprintf("%d.%d.%d", packed/100000, packed/100%1000, packed%100)
	s.Set("Boost_INCLUDE_DIRS", include)
	s.Set("Boost_VERSION_STRING", version)
	s.Set("Boost_VERSION_MACRO", strconv.Itoa(packed))
	s.Set("Boost_LIB_VERSION", kit.Macro(header, "BOOST_LIB_VERSION"))
	s.SetVersionParts("Boost_VERSION", version)
	for old, part := range map[string]string{"MAJOR": "MAJOR", "MINOR": "MINOR", "SUBMINOR": "PATCH"} {
		s.Set("Boost_"+old+"_VERSION", s.Get("Boost_VERSION_"+part))
	}
	if s.Policies().IsNew(93) || s.Truthy("Boost_CONFIG") {
		s.Set("Boost_VERSION", version)
	} else {
		s.Set("Boost_VERSION", strconv.Itoa(packed))
	}
	return version
}

// describeBoostConfig adds the variables of the Find module to what the config file gave.
func describeBoostConfig(s *kit.Script) {
	if headers := s.Dir().FindTarget("Boost::headers"); headers != nil {
		include := headers.Props.Get("INTERFACE_INCLUDE_DIRECTORIES")
		s.SetCache("Boost_INCLUDE_DIR", include, "PATH", "Boost's headers", false)
		describeBoostHeaders(s, include)
		importBoostSettings(s)
	}
}
