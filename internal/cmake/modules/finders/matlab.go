package finders

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// matlabPlatform is what Matlab calls Linux on x86-64, the one system on which it is searched for.
const matlabPlatform = "glnxa64"

func findMatlab(s *kit.Script) {
	defineMatlabCommands(s)
	if s.Get("CMAKE_HOST_SYSTEM_NAME") != "Linux" {
		s.Decline("Matlab", "ortbuild looks for it on Linux only")
		return
	}
	root := matlabRoot(s)
	version := matlabVersion(s, root)
	if s.Exists(root+"/extern/include/mex.h") && value.CompareVersions(version, "9.6") < 0 {
		s.Decline("Matlab", root+"/VersionInfo.xml does not name R2019a or a later release")
		return
	}
	s.Set("Matlab_VERSION", cmp.Or(version, "NOTFOUND"))
	s.Set("Matlab_VERSION_STRING", s.Get("Matlab_VERSION"))
	s.Set("Matlab_BINARIES_DIR", root+"/bin/"+matlabPlatform)
	s.Set("Matlab_EXTERN_LIBRARY_DIR", root+"/extern/lib/"+matlabPlatform)
	s.SetCache("Matlab_MEX_EXTENSION", mexSuffix(s, root), "STRING", "The extension of MEX files", !s.Truthy("Matlab_MEX_EXTENSION"))
	s.Advance("Matlab_MEX_EXTENSION")
	s.FindPath("Matlab_INCLUDE_DIRS", "mex.h", belowMatlab(root, "extern/include"))
	findMatlabTools(s, root)
	targets := findMatlabLibraries(s, root, version)
	if probeLanguage(s) != "" {
		s.FindDependency("Matlab", "Threads")
	}
	required := []string{"Matlab_ROOT_DIR", "Matlab_INCLUDE_DIRS", "Matlab_MEX_EXTENSION"}
	if s.Exists(root + "/bin/matlab") { // the Runtime may lack them
		required = append(required, "Matlab_MEX_LIBRARY", "Matlab_MX_LIBRARY")
	}
	if s.Conclude(kit.Verdict{
		Name: "Matlab", Required: required, Version: version, HasVersion: true, Components: true,
		Hint: "put matlab on PATH, or set Matlab_ROOT_DIR to the folder of Matlab or its Runtime",
	}) {
		for _, target := range targets {
			s.Import(target)
		}
	}
}

// matlabRoot returns the installation's folder, or "", and drops the results for one that was chosen before.
func matlabRoot(s *kit.Script) string {
	root := cmp.Or(s.Found("Matlab_ROOT_DIR"), s.Found("Matlab_ROOT"), s.Env("Matlab_ROOT"))
	if root == "" {
		// A link on PATH leads to the installation.
		root = kit.Capture(s.Host.RealPath(cmp.Or(s.Locate("find_program", []string{"matlab"}), "/")), `^(.+)/bin/[^/]+$`)
	}
	s.SetCache("Matlab_ROOT_DIR", root, "PATH", "The folder of Matlab or its Runtime", !s.Truthy("Matlab_ROOT_DIR"))
	s.Advance("Matlab_ROOT_DIR")
	if last, known := s.Lookup("Matlab_ROOT_DIR_LAST_CACHED"); known && last != root {
		for ending := range strings.FieldsSeq(`INCLUDE_DIRS MEX_EXTENSION MEXEXTENSIONS_PROG MAIN_PROGRAM MEX_COMPILER MCC_COMPILER
			SIMULINK_INCLUDE_DIR MEX_LIBRARY MX_LIBRARY ENGINE_LIBRARY DATAARRAY_LIBRARY ENG_LIBRARY MAT_LIBRARY`) {
			s.Run("unset", "Matlab_"+ending, "CACHE")
		}
	}
	s.SetCache("Matlab_ROOT_DIR_LAST_CACHED", root, "INTERNAL", "The installation that the results are for", true)
	return root
}

// belowMatlab returns the options of a search in one folder of the installation.
func belowMatlab(root, folder string) []string {
	if root == "" {
		return []string{"NO_DEFAULT_PATH"}
	}
	return []string{"PATHS", path.Join(root, folder), "NO_DEFAULT_PATH"}
}

func matlabVersion(s *kit.Script, root string) string {
	return kit.Capture(s.Read(root+"/VersionInfo.xml"), `<version>([0-9.]+)</version>`)
}

func mexSuffix(s *kit.Script, root string) string {
	if !s.Exists(root) {
		return ""
	}
	if mexext := s.FindProgram("Matlab_MEXEXTENSIONS_PROG", "mexext", belowMatlab(root, "bin")); mexext != "" {
		return s.Describe(mexext).Stdout
	}
	return "mexa64" // the Runtime has no such program
}

func findMatlabTools(s *kit.Script, root string) {
	for _, component := range s.List("Matlab_FIND_COMPONENTS") {
		variable, found := "Matlab_"+component, ""
		switch component {
		case "MAIN_PROGRAM":
			found = s.FindProgram(variable, "matlab", belowMatlab(root, "bin"))
		case "MEX_COMPILER", "MCC_COMPILER":
			found = s.FindProgram(variable, strings.ToLower(component[:3]), belowMatlab(root, "bin/"+matlabPlatform))
		case "SIMULINK":
			found = s.FindPath(variable+"_INCLUDE_DIR", "simstruc.h", belowMatlab(root, "simulink/include"))
			s.SetList("Matlab_INCLUDE_DIRS", s.Get("Matlab_INCLUDE_DIRS"), found)
		}
		s.SetBool(variable+"_FOUND", found != "")
	}
}

// findMatlabLibraries returns a target for each library that it finds.
func findMatlabLibraries(s *kit.Script, root, version string) (targets []kit.Imported) {
	var files []string
	for _, library := range []struct {
		component, name, folder, links string
		wanted                         bool
	}{
		{"MEX_LIBRARY", "mex", "bin", "Matlab::mx", true},
		{"MX_LIBRARY", "mx", "bin", "", true},
		{"ENGINE_LIBRARY", "MatlabEngine", "extern/bin", "", version != ""},
		{"DATAARRAY_LIBRARY", "MatlabDataArray", "extern/bin", "", version != ""},
		{"ENG_LIBRARY", "eng", "bin", "Matlab::mx", false},
		{"MAT_LIBRARY", "mat", "bin", "Matlab::mx", false},
	} {
		if !library.wanted && !slices.Contains(s.List("Matlab_FIND_COMPONENTS"), library.component) {
			continue
		}
		file := s.FindLibrary("Matlab_"+library.component, library.name, belowMatlab(root, library.folder+"/"+matlabPlatform))
		s.SetBool("Matlab_"+library.component+"_FOUND", file != "")
		if file != "" {
			files = append(files, file)
			targets = append(targets, kit.Imported{Name: "Matlab::" + library.name, Location: file, Includes: s.Get("Matlab_INCLUDE_DIRS"), Links: library.links})
		}
	}
	s.SetList("Matlab_LIBRARIES", files)
	return targets
}

// matlabReleases returns pairs of a release's name and its version, the project's own first.
func matlabReleases(s *kit.Script) (pairs [][2]string) {
	for _, pair := range s.List("MATLAB_ADDITIONAL_VERSIONS") {
		name, version, _ := strings.Cut(pair, "=")
		pairs = append(pairs, [2]string{name, version})
	}
	// Each series starts in a half year, counted from the year 0, and its minor number goes up by one with every release.
	for _, series := range []struct{ start, major, minor, releases int }{
		{2*2010 + 1, 7, 11, 4}, {2*2012 + 1, 8, 0, 7}, {2 * 2016, 9, 0, 15}, {2*2023 + 1, 23, 2, 1}, {2 * 2024, 24, 1, 2},
	} {
		for i := range series.releases {
			half := series.start + i
			pairs = append(pairs, [2]string{fmt.Sprintf("R%d%c", half/2, "ab"[half%2]), fmt.Sprintf("%d.%d", series.major, series.minor+i)})
		}
	}
	return pairs
}
