package finders

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// findBoost prefers the config file that Boost has installed since 1.70.
func findBoost(s *kit.Script) {
	if root := cmp.Or(s.Get("BOOST_ROOT"), s.Env("BOOST_ROOT")); root != "" && !s.Defined("Boost_ROOT") {
		s.Set("Boost_ROOT", root)
	}
	if !s.Truthy("Boost_NO_BOOST_CMAKE") && readConfig(s, "Boost", 57, 102, 159) {
		describeBoostConfig(s)
		s.Conclude(kit.Verdict{Name: "Boost", ConfigMode: true, Components: true})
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
		if file := findBoostLibrary(s, component, include, roots); file != "" {
			libraries, folders = append(libraries, file), append(folders, path.Dir(file))
		}
	}
	s.SetList("Boost_LIBRARIES", libraries)
	s.SetList("Boost_LIBRARY_DIRS", distinct.Of(folders))
	if s.Conclude(kit.Verdict{Name: "Boost", Required: []string{"Boost_INCLUDE_DIR"}, Version: version, Components: true}) {
		s.Import(kit.Imported{Name: "Boost::headers", Includes: include})
		importBoostSettings(s)
	}
}

// findBoostLibrary looks for a component without Boost's config file, and returns the file to link or "".
func findBoostLibrary(s *kit.Script, component, include string, roots []string) string {
	base, name := "Boost_"+strings.ToUpper(component), "boost_"+component
	for _, config := range [][2]string{{"RELEASE", name + "-mt " + name}, {"DEBUG", name + "-mt-d " + name + "-mt " + name}} {
		preferringStatic(s, s.Truthy("Boost_USE_STATIC_LIBS"), func() {
			folder := "Boost_LIBRARY_DIR_" + config[0]
			file := s.FindLibrary(base+"_LIBRARY_"+config[0], config[1], "NAMES_PER_DIR",
				"HINTS", s.Get(folder), s.Get("BOOST_LIBRARYDIR"), roots, "PATH_SUFFIXES", "lib", "stage/lib")
			if file != "" {
				s.SetCache(folder, path.Dir(file), "PATH", "The folder of Boost's libraries", false)
			}
		})
	}
	links := ""
	if component == "thread" && probeLanguage(s) != "" && s.FindDependency("Boost", "Threads") {
		links = "Threads::Threads"
	}
	file := cmp.Or(s.Found(base+"_LIBRARY_RELEASE"), s.Found(base+"_LIBRARY_DEBUG"))
	s.SetBool("Boost_"+component+"_FOUND", file != "")
	s.SetBool(base+"_FOUND", file != "")
	if file == "" || include == "" {
		return ""
	}
	s.Set(base+"_LIBRARY", file)
	s.Set(base+"_LIBRARIES", file)
	s.Import(kit.Imported{Name: "Boost::" + component, Location: file, Language: "CXX", Includes: include, Links: links})
	return file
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
	if s.Truthy("Boost_CONFIG") {
		version = cmp.Or(s.Get("Boost_VERSION"), version)
	}
	s.Set("Boost_VERSION_STRING", version)
	s.Set("Boost_VERSION_COUNT", "3")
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
	include := s.Get("Boost_INCLUDE_DIRS")
	var libraries, folders []string
	for _, component := range s.List("Boost_FIND_COMPONENTS") {
		base := "Boost_" + strings.ToUpper(component)
		s.SetDefault(base+"_FOUND", s.Get("Boost_"+component+"_FOUND"))
		s.SetDefault("Boost_"+component+"_FOUND", s.Get(base+"_FOUND"))
		// The targets of Python's bindings lack the version that their components have.
		target := boostTarget(s, regexp.MustCompile(`(python|numpy)[0-9]+$`).ReplaceAllString(component, "$1"), component)
		if target == nil {
			continue
		}
		include = cmp.Or(include, target.Props.Get("INTERFACE_INCLUDE_DIRECTORIES"))
		s.SetDefault(base+"_LIBRARY", target.Name)
		s.SetDefault(base+"_LIBRARIES", target.Name)
		libraries = append(libraries, target.Name)
		for _, config := range []string{"RELEASE", "DEBUG"} {
			if file := target.Props.Get("IMPORTED_LOCATION_" + config); file != "" {
				s.SetCache(base+"_LIBRARY_"+config, file, "STRING", "Boost's library "+component, false)
				folders = append(folders, path.Dir(file))
			}
		}
	}
	if headers := boostTarget(s, "headers", "boost"); headers != nil {
		include = cmp.Or(headers.Props.Get("INTERFACE_INCLUDE_DIRECTORIES"), include)
	}
	s.SetDefault("Boost_LIBRARIES", value.Join(libraries))
	s.SetDefault("Boost_LIBRARY_DIRS", value.Join(distinct.Of(folders)))
	s.SetCache("Boost_INCLUDE_DIR", include, "PATH", "Boost's headers", false)
	s.SetDefault("Boost_INCLUDE_DIRS", include)
	describeBoostHeaders(s, include)
	s.Import(kit.Imported{Name: "Boost::headers", Includes: include})
	importBoostSettings(s)
}

// boostTarget returns the target of the first of names that has one, or nil. One spelt boost::name also gets its usual name.
func boostTarget(s *kit.Script, names ...string) *model.Target {
	for _, name := range names {
		if target := s.Dir().FindTarget("Boost::" + name); target != nil {
			return target
		}
		if target := s.Dir().FindTarget("boost::" + name); target != nil {
			s.Import(kit.Imported{Name: "Boost::" + name, Links: target.Name})
			return target
		}
	}
	return nil
}
